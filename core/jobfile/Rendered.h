#pragma once

#include "jobfile/Yaml.h"
#include "model/Finding.h"

// Manifests that Helm or Kustomize printed, and templates that nothing has rendered yet.
namespace weft::jobfile {

// Both throw Refusal: the first for a chart's template, the second for a bare {{ name }}, which YAML takes for a
// mapping.
void refuseChartTemplate(const Sources& sources, FileId file);
void refusePlaceholders(const Sources& sources, Yaml node);

// If the finding lies in rendered text, names its source and takes the edits from its fix, since the next rendering
// would undo them.
void referToSource(const Job& job, Finding& finding);

} // namespace weft::jobfile
