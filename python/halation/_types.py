"""Element types. The package calls each by NumPy's name, whatever the array's library."""

from typing import Any

import numpy as np

SHORT_NAMES = {
    "uint8": "u8",
    "int8": "i8",
    "uint16": "u16",
    "int16": "i16",
    "uint32": "u32",
    "int32": "i32",
    "uint64": "u64",
    "int64": "i64",
    "float16": "f16",
    "bfloat16": "bf16",
    "float32": "f32",
    "float64": "f64",
    "complex64": "c64",
    "complex128": "c128",
}
LONG_NAMES = {short: name for name, short in SHORT_NAMES.items()}
SHORT_NAMES["bool"] = "u8"
INTEGERS = frozenset(name for name in SHORT_NAMES if "int" in name) | {"bool"}
COMPLEX = frozenset({"complex64", "complex128"})


def checked(name: str) -> str:
    if name not in SHORT_NAMES:
        raise TypeError(f"Halation takes no arrays of {name}; it takes {', '.join(SHORT_NAMES)}")
    return name


def name_of(dtype: Any) -> str:
    """Of whatever NumPy takes for a dtype, or one of PyTorch's."""
    if type(dtype).__module__ == "torch" or (isinstance(dtype, str) and dtype == "bfloat16"):
        return checked(str(dtype).removeprefix("torch."))
    return checked(np.dtype(dtype).name)


def numpy_type(name: str) -> Any:
    if name == "bfloat16":
        import ml_dtypes

        return np.dtype(ml_dtypes.bfloat16)
    return np.dtype(name)


def promoted(*names: str) -> str:
    if len(set(names)) == 1:
        return names[0]
    return np.result_type(*("float32" if name == "bfloat16" else name for name in names)).name


def holds(name: str, number: float) -> bool:
    """Whether an integer type has this very number. A float type has one near enough."""
    if name not in INTEGERS:
        return True
    low, high = (0, 1) if name == "bool" else (np.iinfo(name).min, np.iinfo(name).max)
    return low <= number <= high and number == int(number)


def skips_nan(nan: str) -> bool:
    if nan not in ("propagate", "skip"):
        raise ValueError(f"nan is {nan!r}; give 'propagate' or 'skip'")
    return nan == "skip"
