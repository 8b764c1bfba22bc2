#include "apps/io/npy_header.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <set>
#include <utility>

#include "apps/io/error.h"

namespace halation::io {
namespace {

constexpr uint32_t longest_header = 1 << 20;
constexpr int deepest_fields = 32;

// NumPy counts bytes where we count bits: f4 is f32.
std::string code_of(int type) {
  return halation_type_name(type)[0] + std::to_string(halation_type_size(type));
}

std::optional<halation_type> type_of_code(std::string_view code) {
  // This is how ml_dtypes saves bfloat16. Raw bytes would be |V2.
  if (code == "<V2") return HALATION_BF16;
  code.remove_prefix(1);
  if (code == "b1") return HALATION_U8;
  for (const halation_type type : file_types(Domain::complex)) {
    if (code == code_of(type)) return type;
  }
  return std::nullopt;
}

// Reads the header, which is a Python dictionary.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  NpyHeader parse() {
    std::set<std::string> keys;
    list('{', '}', [&] {
      const std::string key = text();
      if (!keys.insert(key).second) refuse();
      expect(':');
      if (key == "descr") {
        description();
      } else if (key == "fortran_order") {
        header_.fortran_order = accept("True");
        if (!header_.fortran_order && !accept("False")) refuse();
      } else if (key == "shape") {
        header_.shape = shape();
      } else {
        refuse();
      }
    });
    if (keys.size() != 3) fail("the .npy header lacks one of descr, fortran_order and shape");
    return header_;
  }

 private:
  [[noreturn]] void refuse() const { fail("the .npy header cannot be read at ", excerpt(rest_)); }

  bool is_next(std::string_view word) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    return rest_.starts_with(word);
  }

  bool accept(std::string_view word) {
    if (!is_next(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(char mark) {
    if (!accept({&mark, 1})) refuse();
  }

  void list(char open, char close, const std::function<void()>& item) {
    expect(open);
    while (!is_next({&close, 1})) {
      item();
      if (!accept(",")) break;
    }
    expect(close);
  }

  std::string text() {
    const char quote = is_next("\"") ? '"' : '\'';
    expect(quote);
    const std::string_view inside = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(inside.size());
    expect(quote);
    return std::string(inside);
  }

  Shape shape() {
    Shape extents;
    list('(', ')', [&] {
      int64_t extent = 0;
      const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), extent);
      if (error != std::errc() || extent < 0) refuse();
      rest_ = {end, rest_.end()};
      accept("L");  // as Python 2 wrote it
      extents.push_back(extent);
    });
    return extents;
  }

  void description() {
    header_.structured = is_next("[");
    if (header_.structured) {
      fields(0);
    } else {
      add_field("", text(), {});
    }
  }

  // A field may have a title before its name, and fields of its own. Those only take up room.
  void fields(int depth) {
    if (depth > deepest_fields) fail("its fields are nested more than ", deepest_fields, " deep");
    list('[', ']', [&] {
      expect('(');
      std::string name;
      if (is_next("(")) {
        list('(', ')', [&] { name = text(); });
      } else {
        name = text();
      }
      expect(',');
      const size_t count = header_.fields.size(), start = header_.record_bytes;
      std::string code;
      if (is_next("[")) {
        fields(depth + 1);
        code = "|V" + std::to_string(std::exchange(header_.record_bytes, start) - start);
        header_.fields.resize(count);
      } else {
        code = text();
      }
      add_field(name, code, accept(",") ? shape() : Shape{});
      expect(')');
    });
  }

  // A code is a byte order, a kind and a size. Objects, which are pickled, have no size.
  void add_field(const std::string& name, const std::string& code, const Shape& repeats) {
    uint32_t size = 0;
    if (code.size() < 3 || code.find_first_of("<>|=") != 0 ||
        std::from_chars(&code[2], code.data() + code.size(), size).ec != std::errc()) {
      fail("its type is ", excerpt(code), ", which is not a number");
    }
    const auto type = repeats.empty() ? type_of_code(code) : std::nullopt;
    header_.fields.push_back({name, code, type, header_.record_bytes});
    const size_t bytes = byte_count(code[1] == 'U' ? size_t{4} * size : size, repeats);
    header_.record_bytes = byte_count(header_.record_bytes + bytes, {1});
  }

  std::string_view rest_;
  NpyHeader header_;
};

std::string descr_of(int type) {
  return (halation_type_size(type) == 1 ? "'|" : "'<") + code_of(type) + "'";
}

void write_header(const std::string& descr, const std::string& shape, const Output& output) {
  std::string text = "{'descr': " + descr + ", 'fortran_order': False, 'shape': (" + shape + "), }";
  // The data starts on a multiple of 64 bytes, after the magic, version and length.
  const size_t start = npy_magic.size() + 4;
  text.append(63 - ((start + text.size()) % 64), ' ').push_back('\n');
  const std::array<uint16_t, 2> version_and_length{1, static_cast<uint16_t>(text.size())};
  output.print(npy_magic);
  output.write(std::as_bytes(std::span(version_and_length)));
  output.print(text);
}

}  // namespace

NpyHeader read_npy_header(Input& input) {
  std::array<std::byte, npy_magic.size() + 2> start{};
  input.read(start);
  const int version = std::to_integer<int>(start[npy_magic.size()]);
  if (version < 1 || version > 3) fail("it is .npy version ", version, "; 1 to 3 can be read");

  uint32_t length = 0;
  input.read(std::as_writable_bytes(std::span(&length, 1)).first(version == 1 ? 2 : 4));
  if (length > longest_header) fail("the .npy header takes ", length, " bytes; the limit is 1 MiB");
  std::string text(length, ' ');
  input.read(std::as_writable_bytes(std::span(text)));

  NpyHeader header = HeaderParser(text).parse();
  if (header.shape.size() > HALATION_MAX_RANK) {
    fail("it has ", header.shape.size(), " axes; the limit is ", HALATION_MAX_RANK);
  }
  return header;
}

void write_npy_header(const Array& array, const Output& output) {
  const std::string bracketed = shape_text(array.extents());
  write_header(descr_of(array.type),
               bracketed.substr(1, bracketed.size() - 2) + (array.rank == 1 ? "," : ""), output);
}

void write_npy_header(std::span<const std::string_view> names, std::span<const Array> columns,
                      int64_t count, const Output& output) {
  std::string fields;
  for (size_t index = 0; index < names.size(); ++index) {
    fields += "('" + std::string(names[index]) + "', " + descr_of(columns[index].type) + "), ";
  }
  std::string shape = std::to_string(count) + ",";
  shape.resize(std::numeric_limits<int64_t>::digits10 + 2, ' ');
  write_header("[" + fields + "]", shape, output);
}

}  // namespace halation::io
