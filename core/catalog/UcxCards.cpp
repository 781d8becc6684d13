#include "catalog/UcxCards.h"

namespace weft {
namespace {

// From uct/ib/base/ib_device.c.
constexpr std::pair<std::string_view, Version> mlx5CardsSince[] = {
    {"1011 1013 1014 1015 1016 1017 1018 1019 101a 101b 101c 101d 101e 101f 1021 a2d2 a2d3 a2d6", {0, 0, 0}},
    {"a2dc", {1, 14, 0}},
    {"1023", {1, 18, 0}},
    {"1025", {1, 19, 0}}};

} // namespace

bool isMlx5ForUcx(const Hca& hca, Version release) {
    if (hca.vendor == "15b3" && hca.device)
        return std::ranges::any_of(mlx5CardsSince, [&](const auto& cards) {
            return release >= cards.second && hasText(cards.first, *hca.device);
        });
    return hca.driver ? hca.driver->starts_with("mlx5")
                      : !hca.name.starts_with("mlx4") && (hca.name.starts_with("mlx5") || hca.vendor == "15b3");
}

} // namespace weft
