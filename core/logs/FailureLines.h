#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// Which lines of any program look like a failure, and which of those are known to be harmless.
namespace weft::logs {

enum class Look : std::uint8_t {
    Plain,
    Quoted,   // source code, a command or a stack's frame, whatever words it holds
    Harmless, // for the reason given
    Minor,    // harmless if the job went on after it
    Detail,   // of a failure's report, so that it says nothing more beside an error
    Unknown,
    Event, // of the cause given
    Death, // likewise, and it says more than a phrase that only tells of a failure
    Traceback,
    IgnoredException,
    CleanUpFrame,
};

struct Appearance {
    Look look = Look::Plain;
    std::string_view cause; // its name in resources/logs
    std::string_view why;
};

// A line that holds none of these, in any case, looks plain.
std::span<const std::string_view> failureWords();
// Behind any prefix.
Appearance appearanceOf(std::string_view line);
// "ValueError: no such layer" as it ends a traceback, without what is in front; or else nothing.
std::string_view exceptionIn(std::string_view line);

} // namespace weft::logs
