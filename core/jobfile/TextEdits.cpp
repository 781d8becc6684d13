#include "jobfile/TextEdits.h"

namespace weft {

std::string applyEdits(std::string_view text, std::vector<Edit> edits) {
    std::ranges::stable_sort(edits, {}, [](const Edit& e) { return std::pair(e.where.offset, e.where.length); });
    std::string result;
    std::size_t at = 0;
    for (const Edit& edit : edits) {
        const std::size_t begin = std::clamp(edit.where.offset, at, text.size());
        result.append(text.substr(at, begin - at)).append(edit.replacement);
        at = std::clamp(edit.where.offset + edit.where.length, begin, text.size());
    }
    return result.append(text.substr(at));
}

bool conflict(const Edit& a, const Edit& b) {
    const Span& x = a.where;
    const Span& y = b.where;
    if (x.file != y.file)
        return false;
    // Two that each open the same block, such as a Pod's `env:`, would leave it there twice.
    if (x.offset == y.offset && x.length == 0 && y.length == 0)
        return split(trim(a.replacement), '\n').front() == split(trim(b.replacement), '\n').front();
    return x.offset < y.offset + y.length && y.offset < x.offset + x.length;
}

} // namespace weft
