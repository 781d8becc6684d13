#pragma once

#include <fmt/format.h>

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
inline auto HasText(const std::string& part) { return Catch::Matchers::ContainsSubstring(part); }
#else
#include <catch2/catch.hpp>
inline auto HasText(const std::string& part) { return Catch::Matchers::Contains(part); }
#endif
