#pragma once

#include <string_view>

namespace weft {

// FailedTest::test is this and the job's id, when a job's log has blamed the node.
constexpr std::string_view failedJobPrefix = "job ";

} // namespace weft
