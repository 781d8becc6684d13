#include "base/Decode.h"

#include <utf8.h>

#include <algorithm>

namespace weft {

std::string_view utf16Mark(std::string_view bytes) {
    return bytes.substr(0, bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff") ? 2 : 0);
}

std::string decode(std::string bytes) {
    if (utf16Mark(bytes).empty())
        return std::move(bytes.erase(0, bytes.starts_with(byteOrderMark) ? byteOrderMark.size() : 0));
    const std::size_t high = bytes.front() == '\xff' ? 1 : 0;
    std::u16string units(bytes.size() / 2 - 1, u'\0');
    for (std::size_t i = 2; char16_t& unit : units) {
        unit = static_cast<char16_t>(static_cast<unsigned char>(bytes[i + high]) << 8U |
                                     static_cast<unsigned char>(bytes[i + 1 - high]));
        i += 2;
    }
    // A file or a block may be cut within a pair of surrogates.
    while (!units.empty() && units.back() >= 0xd800 && units.back() < 0xdc00)
        units.pop_back();
    std::string text(3 * units.size(), '\0');
    text.erase(utf8::unchecked::utf16to8(units.begin(), units.end(), text.begin()), text.end());
    return text;
}

std::string cleanPaste(std::string_view bytes) {
    const std::string decoded = utf16Mark(bytes).empty() ? "" : decode(std::string(bytes));
    std::string_view text = utf16Mark(bytes).empty() ? bytes : decoded;
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        std::size_t length = 1;
        if (text.front() == '\x1b') {
            length = escapeLength(text);
        } else if (text.starts_with(byteOrderMark)) {
            length = byteOrderMark.size();
        } else if (text.starts_with("\xc2\xa0")) {
            length = 2;
            result += ' ';
        } else if (text.front() == '\r') {
            length = std::min(text.find_first_not_of('\r'), text.size());
            if (!text.substr(length).starts_with('\n') && !result.empty() && result.back() != '\n')
                result += '\n';
        } else {
            const auto mayBeAdded = [](char c) { return c == '\x1b' || c == '\r' || c == '\xc2' || c == '\xef'; };
            length = static_cast<std::size_t>(std::find_if(text.begin() + 1, text.end(), mayBeAdded) - text.begin());
            result.append(text.substr(0, length));
        }
        text.remove_prefix(length);
    }
    return result;
}

std::size_t escapeLength(std::string_view text) {
    if (text.starts_with("\x1b]")) {
        const auto end = text.find_first_of("\a\x1b\n", 2);
        if (end == std::string_view::npos)
            return text.size();
        return end + (text[end] == '\a' ? 1 : text.substr(end).starts_with("\x1b\\") ? 2 : 0);
    }
    const bool isControlSequence = text.starts_with("\x1b[");
    std::size_t end = isControlSequence ? 2 : 1;
    while (end < text.size() && text[end] >= 0x20 && text[end] < (isControlSequence ? 0x40 : 0x30))
        ++end;
    return end < text.size() && text[end] != '\n' ? end + 1 : end;
}

} // namespace weft
