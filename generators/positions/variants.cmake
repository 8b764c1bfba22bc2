# Part of the runtime that all families share.
set(family positions)

halation_add_kernel(serial_positions CPU)
halation_add_kernel(grouped_positions CUDA)

halation_write_table(core)
