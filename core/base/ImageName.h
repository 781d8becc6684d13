#pragma once

#include "base/Text.h"

namespace weft {

inline bool isImageFile(std::string_view image) {
    return image.starts_with('/') || image.starts_with('.') || image.ends_with(".sqsh") || image.ends_with(".sif");
}

// enroot separates the registry with #, and pyxis knows a file by its leading . or /.
inline std::string pyxisImage(std::string image) {
    if (hasText(image, "://") || image.starts_with('/') || image.starts_with('.'))
        return image;
    if (isImageFile(image))
        return "./" + image;
    // enroot 3 has no @, but every release takes a digest in place of the tag.
    if (const auto at = image.find("@sha256:"); at != image.npos) {
        const auto tag = image.find(':', image.find_last_of("/#", at) + 1);
        image = image.substr(0, std::min(tag, at)) + ":" + image.substr(at + 1);
    }
    if (const auto slash = image.find('/');
        !hasText(image, "#") && slash != image.npos && image.find_first_of(".:") < slash)
        image[slash] = '#';
    return image;
}

} // namespace weft
