#include "jobfile/Formats.h"
#include "jobfile/ObjectAccounts.h"
#include "jobfile/Pod.h"
#include "jobfile/Programs.h"

#include <fmt/format.h>

namespace weft::jobfile {
namespace {

constexpr std::size_t mostPodTemplates = 256;

// Pods of one template.
struct Role {
    std::string name;
    Yaml pod;
    std::optional<int> replicas = 1;
};

std::optional<int> timesCount(std::optional<int> count, Yaml factor) {
    if (!factor)
        return count;
    const auto number = parseNumber(factor.text());
    return count && number >= 0 && (*count == 0 || *number <= INT32_MAX / 1024 / *count)
               ? std::optional(*count * *number)
               : std::nullopt;
}

// Every kind keeps its Pod templates under some nesting of replicas, so one walk serves them all.
void findRoles(Yaml node, Role role, std::vector<Role>& roles) {
    if (node["spec"]["containers"]) {
        role.pod = node;
        return roles.push_back(std::move(role));
    }
    if (const Yaml group = node["leaderWorkerTemplate"]) {
        const auto size = timesCount(1, group["size"]);
        if (group["leaderTemplate"])
            findRoles(group["leaderTemplate"], {"leader"}, roles);
        return findRoles(group["workerTemplate"], {"worker", {}, size && group["leaderTemplate"] ? *size - 1 : size},
                         roles);
    }
    role.replicas = timesCount(timesCount(role.replicas, node["replicas"]), node["parallelism"]);
    for (const Yaml item : node.items()) {
        const Yaml name = item["name"] ? item["name"] : item["groupName"];
        findRoles(item, {name ? name.text() : role.name, {}, role.replicas}, roles);
    }
    for (const auto& [key, value] : node.entries())
        if (!isOneOf(key.text(), "status metadata"))
            findRoles(value, {isOneOf(key.text(), "spec template") ? role.name : key.text(), {}, role.replicas}, roles);
}

std::optional<int> podCount(const std::vector<Role>& roles) {
    int total = 0;
    for (const Role& role : roles) {
        if (!role.replicas)
            return std::nullopt;
        total += *role.replicas;
    }
    return total > 0 ? std::optional(total) : std::nullopt;
}

bool hasFabricSettings(const Job& job) {
    return std::ranges::any_of(job.settings, [](const Setting& setting) { return isFabricName(setting.name); });
}

// What decides a verdict, without where it was written.
auto substanceOf(const Job& job) {
    std::vector<std::tuple<std::string, Operation, std::optional<std::string>, Reach, Names>> settings;
    for (const Setting& s : job.settings)
        if (isFabricName(s.name) || s.name == "LD_LIBRARY_PATH")
            settings.emplace_back(s.name, s.operation, s.value, s.reach, s.nodes.only);
    std::ranges::sort(settings);
    Container container = job.container.value_or(Container());
    return std::tuple(settings, container.attachment, container.hasRdmaDevices, container.mayLockMemory,
                      container.hasDefaultShm, container.shmKib, job.syntaxIssues.size());
}

void addMissingSettings(Job& job, const Job& other, const std::string& otherRole) {
    for (Setting setting : other.settings) {
        if (setting.reach != Reach::EveryRank || setting.operation == Operation::Unset || !isFabricName(setting.name) ||
            job.setting(setting.name))
            continue;
        setting.reach = Reach::NotForwarded;
        setting.whyNotReached =
            fmt::format("the Pods of {} have it, but not those of every template", quote(otherRole));
        job.settings.push_back(std::move(setting));
    }
}

class WorkloadReader {
public:
    WorkloadReader(Sources& sources, const Objects& objects, const Objects::Object& object)
        : m_sources(sources), m_objects(objects), m_object(object.yaml), m_kind(object.kind()),
          m_file(object.extent.file), m_extent(object.extent) {
        objects.takeFound();
    }

    // After jobs().
    const std::vector<Yaml>& containersRead() const { return m_containers; }
    bool usesGpus() const { return m_usesGpus; }

    // `isOnlyPod`: no other Pod with GPUs stands beside it.
    std::vector<Job> jobs(bool isOnlyPod) {
        if (m_kind == "TrainJob")
            return named(trainJob());
        std::vector<Role> roles;
        findRoles(m_object, {}, roles);
        if (roles.size() > mostPodTemplates)
            m_sources.refuse(fmt::format("holds more than the limit of {} Pod templates", mostPodTemplates),
                             m_object["kind"].place());
        std::vector<Role> ranks;
        std::optional<Role> launcher;
        for (const Role& role : roles) {
            if (lower(role.name) == "launcher" && roles.size() > 1)
                launcher = role;
            else if (role.replicas != 0 || roles.size() == 1)
                ranks.push_back(role);
            else
                m_containers.push_back(Pod(role.pod, m_objects).container());
        }
        const auto hasGpus = [&](const Role& role) { return Pod(role.pod, m_objects).usesGpus(); };
        m_usesGpus = std::ranges::any_of(ranks, hasGpus);
        if (m_usesGpus)
            std::erase_if(ranks, std::not_fn(hasGpus));
        if (ranks.empty())
            return {};
        m_nodeCount = m_kind == "DaemonSet" || (m_kind == "Pod" && !isOnlyPod) ? std::nullopt : podCount(ranks);
        return named(launcher ? mpiJobs(*launcher, ranks.back()) : jobsOfRoles(ranks));
    }

    std::vector<Job> configMapJob() {
        Interpreter shell(m_sources, m_file);
        assignConfigMap(shell, m_object, "", m_syntaxIssues);
        std::vector<Job> jobs = finished(shell, ncclConfIn(m_object["data"]["nccl.conf"], m_sources));
        for (const auto& [key, script] : m_object["data"].entries()) {
            if (!key.text().ends_with(".sh") || jobs.size() > mostLaunches)
                continue;
            Interpreter own(m_sources, m_file);
            own.state().folder = Traced::hole();
            own.runInNewShell(script.traced(), {key.traced()}, nullptr);
            for (Job& job : finished(own, {}))
                jobs.emplace_back(std::move(job)).name = key.text();
        }
        return named(std::move(jobs));
    }

private:
    std::vector<Job> named(std::vector<Job> jobs) const {
        const std::string title = m_kind + "/" + m_object["metadata"]["name"].text();
        std::set<Place> extents = m_objects.takeFound();
        extents.insert(m_extent);
        for (Job& job : jobs) {
            job.name = title + (job.name.empty() ? "" : " (" + job.name + ")");
            if (!job.run.empty())
                job.run = fmt::format("{} {}", m_extent.begin, job.run);
            for (const Place extent : extents)
                job.objects.push_back(m_sources.span(extent));
        }
        return jobs;
    }

    // An operator or Kubernetes itself sets these, so a default written beside them does not apply.
    void giveInjected(Interpreter& shell) const {
        Names names{"JOB_COMPLETION_INDEX", "LWS_LEADER_ADDRESS", "LWS_GROUP_SIZE", "LWS_WORKER_INDEX"};
        if (isOneOf(m_kind, "PyTorchJob TrainJob")) {
            names.insert(names.end(), {"RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT", "PET_NODE_RANK",
                                       "PET_MASTER_ADDR", "PET_MASTER_PORT", "PET_NPROC_PER_NODE"});
            shell.give("PET_NNODES", m_nodeCount ? Traced(std::to_string(*m_nodeCount)) : Traced::hole());
        }
        for (const std::string& name : names)
            shell.give(name, Traced::hole());
    }

    void enter(Interpreter& shell, const Pod& pod) {
        m_containers.push_back(pod.container());
        pod.place(shell.state().placement, m_sources);
        shell.state().placement.nodeCount = m_nodeCount;
        if (m_kind == "Job" && timesCount(1, m_object["spec"]["completions"]) > m_nodeCount)
            shell.state().placement.podsAtOnce = m_nodeCount;
        giveInjected(shell);
        pod.prepare(shell, m_syntaxIssues);
    }

    static void start(Interpreter& shell, Fields command) {
        // Without a command, the arguments go to the image's entrypoint.
        if (!command.empty() && command.front().chars().starts_with('-'))
            command.clear();
        shell.runProgram(command, Start::Directly);
    }

    std::vector<Job> finished(Interpreter& shell, const std::vector<Setting>& configuration) {
        std::vector<Job> jobs = shell.jobs(JobFormat::Kubernetes);
        for (Job& job : jobs) {
            job.settings.insert(job.settings.begin(), configuration.begin(), configuration.end());
            job.syntaxIssues.insert(job.syntaxIssues.begin(), m_syntaxIssues.begin(), m_syntaxIssues.end());
        }
        m_syntaxIssues.clear();
        return jobs;
    }

    std::vector<Job> jobsOfRoles(const std::vector<Role>& roles) {
        std::vector<Job> jobs;
        Names owners;
        Names images;
        for (const Role& role : roles) {
            Interpreter shell(m_sources, m_file);
            const Pod pod(role.pod, m_objects);
            enter(shell, pod);
            start(shell, pod.command(shell));
            for (Job& job : finished(shell, pod.configuration(m_sources))) {
                images.insert(images.end(), job.container->images.begin(), job.container->images.end());
                jobs.push_back(std::move(job));
                owners.push_back(role.name);
            }
        }
        sortUnique(images);
        for (Job& job : jobs)
            job.container->images = images;
        const auto first = substanceOf(jobs.front());
        if (roles.size() == 1)
            return jobs;
        if (std::ranges::all_of(jobs, [&](const Job& job) { return substanceOf(job) == first; })) {
            for (const Job& alike : jobs)
                m_sources.noteJudged(alike);
            Job& kept = jobs.back();
            for (const Job& alike : std::span(jobs).first(jobs.size() - 1))
                kept.inputs.insert(kept.inputs.end(), alike.inputs.begin(), alike.inputs.end());
            return {kept};
        }
        // The templates of other kinds may each be a job of their own, as a prefill and a decode server are.
        const bool isOneRun = isOneOf(m_kind, "PyTorchJob LeaderWorkerSet") && jobs.size() == roles.size();
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            if (isOneRun)
                jobs[i].run = m_kind;
            jobs[i].name = owners[i] + (jobs[i].name.empty() ? "" : ", " + jobs[i].name);
            for (std::size_t j = 0; j < std::min(jobs.size(), mostLaunches); ++j)
                if (owners[i] != owners[j])
                    addMissingSettings(jobs[i], jobs[j], owners[j]);
        }
        return jobs;
    }

    // What a rank inherits from the worker that it is started on.
    State workerState(Interpreter& shell, const Pod& worker) {
        const State blank = shell.state();
        enter(shell, worker);
        const Fields command = worker.command(shell);
        shell.launches().noteWriting(joined(command));
        // Before v2 the operator started ranks with `kubectl exec`, which keeps the container's variables.
        const bool keepsVariables = (m_kind == "MPIJob" && !hasText(m_object["apiVersion"].text(), "/v2")) ||
                                    hasAnyOf(joined(command).chars(), "/etc/environment .ssh/environment");
        if (!keepsVariables)
            loseOrDoubt(
                shell.state(), [](const auto&) { return true; }, false,
                "ranks are started by sshd, which passes on nothing from the worker's `env`");
        for (const Field& word : command)
            if (word.chars().starts_with("SetEnv="))
                exportAssignment(shell, word.from(7));
        return std::exchange(shell.state(), blank);
    }

    std::vector<Job> mpiJobs(const Role& launcher, const Role& workers) {
        Interpreter shell(m_sources, m_file);
        const Pod worker(workers.pod, m_objects);
        const Pod pod(launcher.pod, m_objects);
        if (m_nodeCount && m_object["spec"]["runLauncherAsWorker"].isTrue())
            ++*m_nodeCount;
        const auto ranks = std::make_shared<const State>(workerState(shell, worker));
        enter(shell, pod);
        Placement& placement = shell.state().placement;
        placement = ranks->placement;
        placement.mpiWorkers = ranks;
        placement.mpiIsHydra = isOneOf(m_object["spec"]["mpiImplementation"].text(), "Intel MPICH");
        start(shell, pod.command(shell));
        return finished(shell, worker.configuration(m_sources));
    }

    // The Pod is the runtime's, which lives in the cluster.
    std::vector<Job> trainJob() {
        const Yaml trainer = m_object["spec"]["trainer"];
        Interpreter shell(m_sources, m_file);
        m_nodeCount = trainer["numNodes"] ? timesCount(1, trainer["numNodes"]) : std::nullopt;
        shell.state().placement = {.scheduler = Scheduler::Kubernetes,
                                   .nodeCount = m_nodeCount,
                                   .gpusPerNode = parseNumber(trainer["numProcPerNode"].text())};
        shell.state().folder = Traced::hole();
        giveInjected(shell);
        const Yaml runtime = m_object["spec"]["runtimeRef"]["name"];
        shell.noteUnread({Traced("training runtime " + runtime.text()), runtime.place()});
        assignEnvList(shell, trainer["env"], m_objects, true, m_syntaxIssues);
        start(shell, containerCommand(shell, trainer));
        return finished(shell, {});
    }

    Sources& m_sources;
    const Objects& m_objects;
    Yaml m_object;
    std::string m_kind;
    FileId m_file;
    Place m_extent;
    std::vector<Yaml> m_containers;
    bool m_usesGpus = false;
    std::optional<int> m_nodeCount;
    std::vector<SyntaxIssue> m_syntaxIssues;
};

struct Workload {
    std::vector<Job> jobs;
    std::vector<Yaml> containers;
    bool usesGpus = false;
    bool showsItsPurpose = false; // by its command, or by being an agent on every node
};

// One for each object.
std::vector<Workload> workloadsOf(Sources& sources, const Objects& objects) {
    const auto isPodWithGpus = [&](const Objects::Object& object) {
        return object.kind() == "Pod" && Pod(object.yaml, objects).usesGpus();
    };
    const bool hasOnlyPod = std::ranges::count_if(objects.all(), isPodWithGpus) < 2;
    std::vector<Workload> workloads;
    for (const Objects::Object& object : objects.all()) {
        WorkloadReader reader(sources, objects, object);
        auto jobs = object.kind() == "CustomResourceDefinition" ? std::vector<Job>() : reader.jobs(hasOnlyPod);
        const auto hasCommand = [](Yaml container) { return container["command"] || container["args"]; };
        workloads.push_back({std::move(jobs), reader.containersRead(), reader.usesGpus(),
                             object.kind() == "DaemonSet" || std::ranges::any_of(reader.containersRead(), hasCommand)});
    }
    return workloads;
}

// With no GPUs and no program of its own, a Pod needs no devices, locked memory or shared memory.
void excuseFromRanksNeeds(Job& job) {
    if (job.launch || !job.container)
        return;
    job.container->hasRdmaDevices.reset();
    job.container->mayLockMemory.reset();
    job.container->hasDefaultShm.reset();
}

// An etcd or a web server beside the job is none of Weft's business.
void dropBystanders(std::vector<Workload>& workloads) {
    const auto matters = [](const Job& job) {
        return job.gpusPerNode || job.launcher != Launcher::None || hasFabricSettings(job);
    };
    const auto hasAny = [&](const Workload& one) { return one.usesGpus || std::ranges::any_of(one.jobs, matters); };
    if (std::ranges::none_of(workloads, hasAny)) {
        for (Workload& workload : workloads)
            if (workload.showsItsPurpose)
                std::ranges::for_each(workload.jobs, excuseFromRanksNeeds);
        return;
    }
    for (Workload& workload : workloads)
        if (!workload.usesGpus || std::ranges::any_of(workload.jobs, matters))
            std::erase_if(workload.jobs, std::not_fn(matters));
}

} // namespace

std::vector<Job> readKubernetes(Sources& sources, const std::vector<FileId>& files) {
    Objects objects;
    for (const FileId file : files)
        objects.read(sources, file);
    std::vector<Workload> workloads = workloadsOf(sources, objects);
    dropBystanders(workloads);
    const bool hasNone = std::ranges::all_of(workloads, [](const Workload& one) { return one.jobs.empty(); });
    std::vector<Job> jobs;
    for (std::size_t i = 0; i < workloads.size(); ++i) {
        const Objects::Object& object = objects.all()[i];
        std::vector<Job>& own = workloads[i].jobs;
        if (hasNone && object.kind() == "ConfigMap") {
            own = WorkloadReader(sources, objects, object).configMapJob();
            std::erase_if(own, std::not_fn(hasFabricSettings));
        }
        accountForObject(sources.ledger(), object, own, workloads[i].containers);
        std::ranges::move(own, std::back_inserter(jobs));
    }
    if (jobs.empty())
        throw Refusal{
            {"holds no workload: nothing in it has a Pod template with `containers`", sources[files.front()].name()}};
    return jobs;
}

} // namespace weft::jobfile
