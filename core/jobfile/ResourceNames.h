#pragma once

#include <string>

// Names of resources, device classes and networks are the site's, so their words are all there is to go by.
namespace weft::jobfile {

bool namesGpu(const std::string& resource);
bool namesVirtualFunction(const std::string& name);
bool namesRdma(const std::string& name);

} // namespace weft::jobfile
