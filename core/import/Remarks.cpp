#include "import/Remarks.h"

#include "base/Text.h"
#include "import/Pattern.h"

namespace weft::paste {
namespace {

// The one tool whose output looks like remarks.
bool isUcxInfo(std::string_view line) {
    static const Pattern own(
        R"(# (Library (version|path)|UCT version=|Version \d|API headers|Git branch|[cC]onfigured with))");
    return own.isIn(line);
}

} // namespace

bool isRemark(std::string_view line) {
    static const Pattern mark(R"(^(#|// |<-+ |\^{2,}|\xe2\x86[\x90\x91]))");
    return line.find_first_of("#/<^\xe2") == 0 && mark.isIn(line) && !isUcxInfo(line);
}

bool isProse(std::string_view line) {
    static const Pattern words(
        R"(^[^'"|;]* (is|are|was|the|of|or|on|we|this|shows|says|gives|lists|looks|output)\b[ :.,])");
    return words.isIn(std::string(line) + " ");
}

bool isEllipsis(std::string_view line) {
    static const Pattern bare(
        R"(^[\[<(]? ?(\.\.\.+|\xe2\x80\xa6|-*snip+(ed)?-*|(output )?(truncated|omitted)) ?[\]>)]?$)", true);
    static const Pattern worded(R"(^(\.\.\.|\xe2\x80\xa6)|^(#|//|[\[(]).*)"
                                R"((\b(omitted|truncated|snip\w*|\d+ more|same for|and so on)\b|[ \[(]\.\.\.))",
                                true);
    return line.size() < 100 && (bare.isIn(line) || worded.isIn(line));
}

std::string_view withoutRemark(std::string_view line) {
    static const Pattern remarked(R"(^(.*?\S)\s+(?:#+ |// |<[-=]+|\xe2\x86\x90))");
    // In XML, JSON and a drawn table, these are part of the text.
    const std::string_view text = trim(line);
    if (text.find_first_of("#/<\xe2") == std::string_view::npos || text.find_first_of("<{[|\"#") == 0)
        return line;
    const auto found = remarked.find(line);
    return found && !hasText((*found)[0], "\"") && !isUcxInfo(line) ? (*found)[0] : line;
}

} // namespace weft::paste
