#pragma once

#include "jobfile/Kinds.h"

namespace weft::jobfile {

// The jobs of one object.
struct Workload {
    std::vector<Job> jobs;
    std::vector<Yaml> containers; // that they were read from
    bool usesGpus = false;
    bool showsItsPurpose = false; // by its command, or by being an agent on every node
};

// `isAlone`: no other object of its kind with GPUs stands beside it.
Workload workloadOf(Sources& sources, const Objects& objects, const Objects::Object& object, const Shape& shape,
                    bool isAlone);
// Of a ConfigMap that stands by itself.
std::vector<Job> jobsOfConfigMap(Sources& sources, const Objects& objects, const Objects::Object& object);

bool hasFabricSettings(const Job& job);
// It has GPUs, a launcher or such settings.
bool mayUseFabric(const Job& job);
// What Weft saw lacking may be in a part that it was not given.
void doubtWhatIsLacking(Container& container);
// An etcd or a web server beside the job is none of Weft's business.
void dropBystanders(std::vector<Workload>& workloads);

} // namespace weft::jobfile
