cmake_minimum_required(VERSION 3.20)
project(plan_orders LANGUAGES CXX)

find_package(SextantClient 0.1 CONFIG REQUIRED)
add_executable(plan_orders plan_orders.cc)
target_link_libraries(plan_orders PRIVATE Sextant::client)
