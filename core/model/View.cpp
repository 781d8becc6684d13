#include "model/View.h"

#include <cerrno>
#include <cstdlib>

namespace weft {

const Environment::Variable* View::variable(std::string_view name) const {
    const auto found = environment->variables.find(name);
    return found == environment->variables.end() ? nullptr : &found->second;
}

const std::string* View::text(std::string_view name) const {
    const auto* found = variable(name);
    return found && found->text ? &*found->text : nullptr;
}

bool View::isComputed(std::string_view name) const {
    const auto* found = variable(name);
    return found && !found->text;
}

std::optional<std::int64_t> View::integer(std::string_view name) const {
    const std::string* value = text(name);
    return value ? integerAsNcclReads(*value, readsWordsAsZero) : std::nullopt;
}

std::optional<std::int64_t> integerAsNcclReads(const std::string& text, bool readsWordsAsZero) {
    errno = 0;
    char* end = nullptr;
    const std::int64_t value = std::strtoll(text.c_str(), &end, 0);
    const bool isWord = end == text.c_str();
    return text.empty() || errno == ERANGE || (isWord && !readsWordsAsZero) ? std::nullopt : std::optional(value);
}

} // namespace weft
