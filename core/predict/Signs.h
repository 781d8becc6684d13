#pragma once

#include "catalog/Programs.h"
#include "model/View.h"

namespace weft {

// Looks for signs among a rank's variables and on some command lines. Values are compared in lower case, `--a_b=c`
// reads as `--a-b c`, and a program's name is its first word.
class SignReader {
public:
    struct Found {
        std::string reason; // "it sets `NIXL_LOG_LEVEL`"
        bool isSure = true; // otherwise a value that is known only at run time may fit
        Span where;
    };

    SignReader(const View& view, const std::vector<const Invocation*>& invocations);

    std::optional<Found> find(const Signs& signs) const;
    bool has(const Signs& signs) const;

private:
    std::optional<Found> amongVariables(std::string_view sign) const;
    std::optional<Found> amongWords(std::string_view sign) const;

    const View& m_view;
    std::vector<std::vector<Argument>> m_lines;
};

} // namespace weft
