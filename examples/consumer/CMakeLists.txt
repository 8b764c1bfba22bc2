# A project of its own, which needs only an installed Halation:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=DIR && cmake --build build && build/consumer
cmake_minimum_required(VERSION 3.22)
project(Consumer CXX)

find_package(Halation 0.1 REQUIRED COMPONENTS stencil)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE Halation::stencil)
