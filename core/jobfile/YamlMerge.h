#pragma once

#include "jobfile/Yaml.h"

namespace weft::jobfile {

// `over` laid on `base`, as Kubernetes patches a Pod: mappings merge by key, and containers, volumes and mounts by
// their name or path. Variables are added to those before them, and any other list replaces.
Yaml merged(YamlStore& store, Yaml base, Yaml over);

} // namespace weft::jobfile
