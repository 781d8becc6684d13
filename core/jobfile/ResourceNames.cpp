#include "jobfile/ResourceNames.h"

#include "jobfile/Traced.h"

namespace weft::jobfile {
namespace {

bool hasWordOf(std::string name, std::string_view words) {
    std::ranges::replace_if(name, [](char c) { return c < 'a' || c > 'z'; }, ' ');
    return std::ranges::any_of(splitWords(name), [&](std::string_view word) { return isOneOf(word, words); });
}

} // namespace

bool namesGpu(const std::string& resource) {
    return hasText(lower(baseName(resource)), "gpu") || resource.starts_with("nvidia.com/mig");
}

bool namesVirtualFunction(const std::string& name) {
    return hasAnyOf(lower(name), "sriov sr-iov") || hasWordOf(lower(name), "vf vfs");
}

bool namesRdma(const std::string& name) {
    return namesVirtualFunction(name) ||
           hasAnyOf(lower(name), "rdma roce infiniband mlnx mlx mellanox hostdev dranet") ||
           hasWordOf(lower(name), "ib hca efa cxi hsn nic nics rail rails");
}

} // namespace weft::jobfile
