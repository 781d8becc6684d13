#include "jobfile/Formats.h"
#include "jobfile/ObjectAccounts.h"
#include "jobfile/Pod.h"

namespace weft::jobfile {
namespace {

class Manifests {
public:
    Manifests(Sources& sources, const std::vector<FileId>& files) : m_sources(sources) {
        for (const FileId file : files)
            m_objects.read(sources, file);
        for (const Objects::Object& object : m_objects.all())
            m_shapes.push_back(shapeOf(sources, m_objects, object.yaml));
        m_users.resize(m_shapes.size());
        for (std::size_t user = 0; user < m_shapes.size(); ++user)
            for (const Yaml used : m_shapes[user].used)
                if (const std::size_t index = indexOf(used); index != user)
                    m_users[index].push_back(user);
    }

    // Empty if nothing in them starts Pods.
    std::vector<Job> jobs() {
        std::vector<Workload> workloads = readWorkloads();
        const bool hasNone = std::ranges::all_of(workloads, [](const Workload& one) { return one.jobs.empty(); });
        const Objects::Object* notUnderstood = nullptr;
        for (std::size_t i = 0; i < workloads.size(); ++i) {
            const Objects::Object& object = m_objects.all()[i];
            if (hasNone && object.kind() == "ConfigMap")
                workloads[i].jobs = jobsOfConfigMap(m_sources, m_objects, object);
            const bool isUnderstood =
                m_users[i].empty() ? accountForObject(m_sources.ledger(), object, m_shapes[i], workloads[i])
                                   : accountForObject(m_sources.ledger(), object, m_shapes[i], usersOf(i, workloads));
            notUnderstood = isUnderstood ? notUnderstood : &object;
        }
        std::vector<Job> jobs;
        for (Workload& workload : workloads)
            std::ranges::move(workload.jobs, std::back_inserter(jobs));
        if (jobs.empty() && notUnderstood)
            jobs.push_back({.file = m_sources[notUnderstood->extent.file].name(),
                            .name = notUnderstood->title(),
                            .format = JobFormat::Kubernetes});
        return jobs;
    }

private:
    std::size_t indexOf(Yaml object) const {
        return static_cast<std::size_t>(std::ranges::find(m_objects.all(), object, &Objects::Object::yaml) -
                                        m_objects.all().begin());
    }

    std::vector<Workload> readWorkloads() {
        const auto isPeerWithGpus = [&](const Shape& shape) {
            return shape.hasPeers && !shape.groups.empty() && Pod(shape.groups[0].roles[0], m_objects).usesGpus();
        };
        const bool isAlone = std::ranges::count_if(m_shapes, isPeerWithGpus) < 2;
        std::vector<Workload> workloads(m_shapes.size());
        for (std::size_t i = 0; i < m_shapes.size(); ++i)
            if (m_users[i].empty()) // or else it is part of its users' jobs, as a runtime is
                workloads[i] = workloadOf(m_sources, m_objects, m_objects.all()[i], m_shapes[i], isAlone);
        dropBystanders(workloads);
        return workloads;
    }

    Workload usersOf(std::size_t used, const std::vector<Workload>& workloads) const {
        Workload all;
        for (const std::size_t user : m_users[used]) {
            std::ranges::copy(workloads[user].jobs, std::back_inserter(all.jobs));
            std::ranges::copy(workloads[user].containers, std::back_inserter(all.containers));
        }
        return all;
    }

    Sources& m_sources;
    Objects m_objects;
    std::vector<Shape> m_shapes; // these two by object
    std::vector<std::vector<std::size_t>> m_users;
};

} // namespace

std::vector<Job> readKubernetes(Sources& sources, const std::vector<FileId>& files) {
    std::vector<Job> jobs = Manifests(sources, files).jobs();
    if (jobs.empty())
        throw Refusal{
            {"holds no workload: nothing in it has a Pod template with `containers`", sources[files.front()].name()}};
    return jobs;
}

} // namespace weft::jobfile
