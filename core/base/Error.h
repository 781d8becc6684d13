#pragma once

#include <tl/expected.hpp>

#include <string>

namespace weft {

// An expected failure: what was wrong, and where.
struct Error {
    std::string message;
    std::string file;
    int line = 0;

    std::string text() const {
        if (file.empty())
            return message;
        return file + (line > 0 ? ":" + std::to_string(line) : "") + ": " + message;
    }
};

template <class T> using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> fail(Error error) { return tl::unexpected(std::move(error)); }
inline tl::unexpected<Error> fail(std::string message, std::string file = {}, int line = 0) {
    return fail(Error{std::move(message), std::move(file), line});
}

} // namespace weft
