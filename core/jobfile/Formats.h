#pragma once

#include "jobfile/Sources.h"

// A reader for each format. Each throws Refusal.
namespace weft::jobfile {

JobFormat formatOf(const Source& source);

std::vector<Job> readShell(Sources& sources, FileId file);
std::vector<Job> readEnvFile(Sources& sources, FileId file);
std::vector<Job> readDockerfile(Sources& sources, FileId file);
// All at once, since an object in one file may serve a workload in another.
std::vector<Job> readKubernetes(Sources& sources, const std::vector<FileId>& files);
// Each project is a Compose file, then those among `files` that override it.
std::vector<std::vector<FileId>> composeProjects(const Sources& sources, const std::vector<FileId>& files);
std::vector<Job> readCompose(Sources& sources, const std::vector<FileId>& project);
// By its name, or by a service that has no image.
bool overridesCompose(const Source& source);

// `# weft: ignore[rule] reason` and `# weft: ignore-file[rule] reason`.
std::vector<Suppression> suppressionsIn(const Source& source);
// `# weft: ucx-carries gpu-memory`, or `mpi-data`.
std::optional<UcxLoad> ucxLoadIn(const Source& source);

} // namespace weft::jobfile
