#include "jobfile/ComposeService.h"
#include "jobfile/Formats.h"
#include "jobfile/Workload.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft::jobfile {
namespace {

std::string folderOf(const Source& source) { return std::filesystem::path(source.name()).parent_path(); }

Yaml rootOf(YamlStore& store, const Sources& sources, FileId file) {
    const std::vector<Yaml> documents = store.read(sources, file);
    const auto root = std::ranges::find_if(documents, [](Yaml document) { return bool(document["services"]); });
    return root == documents.end() ? Yaml() : *root;
}

bool lacksImage(const Yaml::Entry& service) {
    return !service.value["image"] && !service.value["build"] && !service.value["extends"];
}

bool isOverride(const Source& source, Yaml root) {
    return hasText(baseName(source.name()), "override") || std::ranges::any_of(root["services"].entries(), lacksImage);
}

class ComposeProject {
public:
    ComposeProject(Sources& sources, std::vector<FileId> files)
        : m_sources(sources), m_files(std::move(files)),
          m_values(sources, folderOf(sources[m_files.front()]), {m_files.front()}) {
        addDefaultOverride();
        for (const FileId file : m_files) {
            for (const auto& [name, definition] : root(file)["services"].entries()) {
                if (!m_names.contains(name.text()))
                    m_order.push_back(name);
                addLayers(m_names[name.text()], file, definition, 0);
            }
            if (const Yaml included = root(file).keyOf("include"))
                sources.ledger().notePart(included.place(), Input::Fate::NotUnderstood, "the files of `include`",
                                          "Weft does not follow them; check what `docker compose config` prints");
        }
        if (m_order.size() > mostServices)
            sources.refuse(fmt::format("holds more than the limit of {} services", mostServices), {m_files.front()});
    }

    std::vector<Job> jobs() {
        std::vector<Workload> workloads;
        for (const Yaml name : m_order)
            workloads.push_back({.jobs = jobsOf(name), .usesGpus = service(name.text()).usesGpus()});
        // A database beside the servers may share their variables through an anchor or a file.
        const bool anyHasGpus = std::ranges::any_of(workloads, &Workload::usesGpus);
        std::vector<Job> jobs;
        for (std::size_t i = 0; i < workloads.size(); ++i) {
            const std::string& name = m_order[i].text();
            const bool mayHaveGpus = !anyHasGpus || service(name).last("privileged").isTrue();
            const bool isJudged =
                workloads[i].usesGpus || (mayHaveGpus && std::ranges::any_of(workloads[i].jobs, mayUseFabric));
            m_sources.ledger().notePart(m_order[i].place(), isJudged ? Input::Fate::Judged : Input::Fate::Harmless,
                                        "service " + name, isJudged ? "" : "it has no GPUs");
            if (isJudged)
                std::ranges::move(workloads[i].jobs, std::back_inserter(jobs));
        }
        if (jobs.empty())
            throw Refusal{{"holds no workload: no service in it has GPUs, a launcher or fabric settings",
                           m_sources[m_files.front()].name()}};
        noteRepeatedValues(jobs);
        return jobs;
    }

private:
    static constexpr std::size_t mostServices = 256;

    struct Definitions {
        std::vector<Yaml> layers;
        Fields unread;
    };

    Yaml root(FileId file) {
        const auto [known, isNew] = m_roots.try_emplace(file);
        if (isNew) {
            known->second = rootOf(m_store, m_sources, file);
            m_sources.ledger().note({file, 0, UINT32_MAX}, Account::Unclaimed,
                                    "Weft saw no service with GPUs take it from there");
        }
        return known->second;
    }

    // `docker compose config` spells out an anchor in every place that uses it.
    void noteRepeatedValues(const std::vector<Job>& jobs) {
        std::set<std::string> judged;
        for (const Job& job : jobs)
            for (const Setting& setting : job.settings)
                if (setting.value && isFabricName(setting.name))
                    judged.insert(setting.name + "=" + *setting.value);
        for (const auto& [file, document] : m_roots)
            noteRepeatedValues(document, judged);
    }

    void noteRepeatedValues(Yaml node, const std::set<std::string>& judged) {
        constexpr std::string_view reason = "the same value is judged in another service";
        if (judged.contains(node.text()))
            m_sources.ledger().note(node.place(), Account::Inert, reason);
        for (const Yaml item : node.items())
            noteRepeatedValues(item, judged);
        for (const auto& [key, value] : node.entries()) {
            if (judged.contains(key.text() + "=" + value.text()))
                m_sources.ledger().note(key.place(), Account::Inert, reason);
            noteRepeatedValues(value, judged);
        }
    }

    // `docker compose up` reads it unasked.
    void addDefaultOverride() {
        const std::filesystem::path name = baseName(m_sources[m_files.front()].name());
        if (m_files.size() > 1 || !isOneOf(name.stem().string(), "compose docker-compose"))
            return;
        for (const char* ending : {".override.yaml", ".override.yml"})
            if (const auto file =
                    followBeside(m_sources, m_files[0], Traced(name.stem().string() + ending), {m_files[0]}))
                m_files.push_back(*file);
    }

    void addLayers(Definitions& service, FileId file, Yaml definition, int depth) {
        if (const Yaml extends = definition["extends"]) {
            const Yaml name = extends["service"] ? extends["service"] : extends;
            const Yaml path = extends["file"];
            if (depth > deepestNesting)
                m_sources.refuse("this service extends itself", name.place());
            const auto home = path ? followBeside(m_sources, file, m_values.filled(path), path.place()) : file;
            if (const Yaml base = home ? root(*home)["services"][name.text()] : Yaml())
                addLayers(service, *home, base, depth + 1);
            else
                service.unread.push_back({home ? Traced("service " + name.text()) : path.traced(), name.place()});
        }
        service.layers.push_back(definition);
    }

    ComposeService service(const std::string& name) { return {m_names[name].layers, m_values}; }

    // One that the project does not make itself may be of any kind.
    Attachment attachmentOf(const ComposeService& service) {
        Attachment attachment = Attachment::Private;
        for (const Yaml name : service.all("networks")) {
            for (const FileId file : m_files) {
                const Yaml network = root(file)["networks"][name.text()];
                if (network["external"].isTrue() && (network["name"] ? network["name"] : name).text() == "host")
                    return Attachment::Host;
                if (network["external"].isTrue() || hasAnyOf(network["driver"].text(), "macvlan ipvlan sriov"))
                    attachment = Attachment::Secondary;
            }
        }
        return attachment;
    }

    std::vector<Job> jobsOf(Yaml name) {
        const ComposeService own = service(name.text());
        const std::string mode = own.text("network_mode");
        const ComposeService network = mode.starts_with("service:") ? service(mode.substr(8)) : own;
        Fields unread = m_names[name.text()].unread;
        if (!own.last("image") && !own.last("build") && unread.empty())
            unread.push_back({Traced("the file that this one overrides"), name.place()});
        Interpreter shell(m_sources, m_files.front());
        for (const auto& [file, document] : m_roots)
            shell.launches().noteFile(file);
        if (m_values.file())
            shell.launches().noteFile(*m_values.file());
        for (const Field& part : unread)
            shell.noteUnread(part);
        own.start(shell, m_sources, network, name.place());
        std::vector<Job> jobs = shell.jobs(JobFormat::Compose);
        for (Job& job : jobs) {
            job.name = name.text() + (job.name.empty() ? "" : " (" + job.name + ")");
            if (job.container && !unread.empty())
                doubtWhatIsLacking(*job.container);
            if (job.container && job.container->attachment == Attachment::Private)
                job.container->attachment = attachmentOf(network);
        }
        return jobs;
    }

    Sources& m_sources;
    std::vector<FileId> m_files;
    ComposeValues m_values;
    YamlStore m_store;
    std::map<FileId, Yaml> m_roots;
    std::map<std::string, Definitions> m_names;
    std::vector<Yaml> m_order; // the services' names
};

} // namespace

bool overridesCompose(const Source& source) try {
    Sources sources;
    YamlStore store;
    return formatOf(source) == JobFormat::Compose &&
           isOverride(source, rootOf(store, sources, sources.add(source.name(), source.text())));
} catch (const Refusal&) {
    return false;
}

std::vector<std::vector<FileId>> composeProjects(const Sources& sources, const std::vector<FileId>& files) {
    YamlStore store;
    std::map<FileId, Yaml> roots;
    std::vector<std::vector<FileId>> projects;
    std::vector<FileId> overrides;
    for (const FileId file : files) {
        roots[file] = rootOf(store, sources, file);
        if (isOverride(sources[file], roots[file]))
            overrides.push_back(file);
        else
            projects.push_back({file});
    }
    for (const FileId file : overrides) {
        const auto isOverridden = [&](const Yaml::Entry& service) {
            return bool(roots[file]["services"].keyOf(service.key.text()));
        };
        const auto extendsIt = [&](const Yaml::Entry& service) {
            return baseName(service.value["extends"]["file"].text()) == baseName(sources[file].name());
        };
        bool isUsed = false;
        for (std::vector<FileId>& project : projects) {
            const auto& services = roots[project.front()]["services"].entries();
            const bool isExtended = std::ranges::any_of(services, extendsIt);
            const bool applies = !isExtended && folderOf(sources[project.front()]) == folderOf(sources[file]) &&
                                 std::ranges::any_of(services, isOverridden);
            if (applies)
                project.push_back(file);
            isUsed = isUsed || applies || isExtended;
        }
        if (!isUsed)
            projects.push_back({file});
    }
    return projects;
}

std::vector<Job> readCompose(Sources& sources, const std::vector<FileId>& project) {
    return ComposeProject(sources, project).jobs();
}

} // namespace weft::jobfile
