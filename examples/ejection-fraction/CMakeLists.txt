cmake_minimum_required(VERSION 3.25)
project(EjectionFraction LANGUAGES CXX)

find_package(Myofield 0.1 REQUIRED)
add_executable(ejection-fraction main.cpp)
target_link_libraries(ejection-fraction PRIVATE Myofield::core)
