cmake_minimum_required(VERSION 3.25)
project(tilefft VERSION 0.1.0 LANGUAGES CXX)

add_subdirectory(src)
