#include "collect/UnreadFaults.h"

#include <algorithm>

namespace weft {

void keepUnreadFaults(const Node& old, Node& fresh) {
    // A job or a Pod may be given less than its host has.
    if (old.seen.in != fresh.seen.in)
        return;
    if (fresh.gpus && fresh.gpus->empty() && fresh.seen.in.value_or(Place::Host) == Place::Host)
        for (const Gpu& gpu : items(old.gpus))
            fresh.gpus->push_back({.pci = gpu.pci,
                                   .vendor = gpu.vendor,
                                   .device = gpu.device,
                                   .model = gpu.model,
                                   .knownToDriver = false});
    for (const PciDevice& before : items(old.pci)) {
        const bool redirects = before.acsRedirects.value_or(false);
        const bool isNarrow = before.linkWidth && before.linkWidth < before.maxLinkWidth;
        const PciDevice* seen = redirects || isNarrow ? fresh.pciDevice(before.address()) : nullptr;
        const bool keepsAcs = seen && redirects && !seen->acsRedirects;
        const bool keepsWidth = seen && isNarrow && !seen->linkWidth;
        if (!keepsAcs && !keepsWidth)
            continue;
        PciDevice& now = *std::ranges::find(*fresh.pci, before.address(), &PciDevice::address);
        now.acsRedirects = keepsAcs ? before.acsRedirects : now.acsRedirects;
        now.linkWidth = keepsWidth ? before.linkWidth : now.linkWidth;
    }
}

} // namespace weft
