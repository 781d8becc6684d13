#include "base/Seal.h"

#include <fmt/format.h>
#include <zlib.h>

#include <array>

namespace weft {
namespace {

struct SealForm {
    std::string_view opening;
    std::string_view closing = "\n";
};

// In the order of Product.
constexpr std::array sealForms{SealForm{"# Checksum of this Weft export: "},
                               SealForm{"# Checksum of this Weft plan: "},
                               SealForm{"# Checksum of this Weft family: "},
                               SealForm{"# Checksum of these Weft instructions: "},
                               SealForm{"<!-- Checksum of this Weft report: ", " -->\n"},
                               SealForm{"<!-- Checksum of this Weft picture: ", " -->\n"},
                               SealForm{"<!-- Checksum of this Weft sheet: ", " -->\n"}};

std::string sealBetween(std::string_view before, std::string_view after, const SealForm& form) {
    uLong sum = 0;
    for (const std::string_view part : {before, after})
        if (!part.empty())
            sum = crc32_z(sum, reinterpret_cast<const Bytef*>(part.data()), part.size());
    return fmt::format("{}{:08x}{}", form.opening, sum, form.closing);
}

} // namespace

std::string sealed(std::string text, Product product) {
    const SealForm& form = sealForms.at(static_cast<std::size_t>(product));
    if (!text.ends_with('\n'))
        text += '\n';
    const std::size_t at = form.opening.starts_with('<') ? std::min(text.rfind("</"), text.size()) : text.size();
    const std::string_view all = text;
    return text.insert(at, sealBetween(all.substr(0, at), all.substr(at), form));
}

std::optional<Product> intactSeal(std::string_view text) {
    for (std::size_t i = 0; i < sealForms.size(); ++i) {
        const std::size_t start = text.rfind(sealForms[i].opening);
        const std::size_t end = text.find('\n', start);
        if (end != std::string_view::npos && text.substr(start, end + 1 - start) ==
                                                 sealBetween(text.substr(0, start), text.substr(end + 1), sealForms[i]))
            return static_cast<Product>(i);
    }
    return std::nullopt;
}

} // namespace weft
