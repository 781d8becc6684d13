find_package(Qt6 REQUIRED COMPONENTS Test)

weft_sources(sources .)
add_executable(test-ui ${sources})
target_link_libraries(test-ui PRIVATE weft-test-support weft-ui Qt6::Test)
# One batch reads Qt's and Catch's headers once.
set_target_properties(test-ui PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_test(NAME ui COMMAND test-ui)
set_tests_properties(ui PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
