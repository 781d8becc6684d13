#include "resolve/Resolver.h"

#include "catalog/Chips.h"
#include "catalog/Releases.h"
#include "jobfile/NcclConf.h"
#include "jobfile/UcxConf.h"

#include <set>
#include <utility>

namespace weft {
namespace {

// What every container with a network of its own has. The addresses stand for ones that cannot be known.
const std::vector<Netdev>& containerNetdevs() {
    static const std::vector<Netdev> netdevs{
        {.name = "lo", .up = true, .addresses = {{*Prefix::parse("127.0.0.1/8")}}, .kind = NetdevKind::Loopback},
        {.name = "eth0", .up = true, .addresses = {{*Prefix::parse("0.0.0.0/32"), *Prefix::parse("::/128")}}},
    };
    return netdevs;
}

void applySetting(Environment& environment, const Setting& setting) {
    auto& variables = environment.variables;
    const auto old = variables.find(setting.name);
    switch (setting.operation) {
    case Operation::Source: environment.unreadScripts.push_back(&setting); break;
    case Operation::Unset: variables.erase(setting.name); break;
    case Operation::Set: variables[setting.name] = {setting.value, &setting}; break;
    case Operation::Prepend:
    case Operation::Append:
        auto text = setting.value;
        if (old != variables.end() && (!text || !old->second.text))
            text.reset();
        else if (old != variables.end() && !old->second.text->empty())
            text = setting.operation == Operation::Prepend ? *text + ":" + *old->second.text
                                                           : *old->second.text + ":" + *text;
        variables[setting.name] = {text, &setting};
    }
}

// A config file never overrides a name that is already set.
void applyConfigLine(Environment& environment, const Setting& line) {
    environment.variables.try_emplace(line.name, Environment::Variable{line.value, &line});
}

std::vector<const ConfigFile*> configFilesRead(const View& view) {
    std::vector<const ConfigFile*> files;
    if (!view.seesNodeFiles || view.job->format == JobFormat::NcclConf)
        return files;
    const std::string_view otherLibraryFile = view.isRccl ? "nccl.conf" : "rccl.conf";
    for (const ConfigFile& file : items(view.node->configFiles))
        if (!file.path.ends_with(otherLibraryFile))
            files.push_back(&file);
    return files;
}

// Which lines of a ucx.conf hold depends on the node, and on UCX's release.
std::vector<Setting> ucxFileLines(const std::vector<const ConfigFile*>& files, const View& view) {
    std::vector<Setting> lines;
    for (const ConfigFile* file : files)
        if (isUcxConf(file->path))
            std::ranges::move(readUcxConf(file->text, file->path, *view.node, view.ucx), std::back_inserter(lines));
    return lines;
}

} // namespace

View Resolver::on(const Node& node) {
    View view{
        .job = &m_job,
        .node = &node,
        .nccl = m_job.nccl.value_or(newestKnownNccl),
        .isRccl = !items(node.gpus).empty() && isAmd(node.gpus->front()),
        .readsWordsAsZero = !m_job.nccl.value_or(newestKnownNccl).has(takesDefaultForWords),
        .netdevs = node.netdevs ? &*node.netdevs : nullptr,
        .hcas = node.hcas ? &*node.hcas : nullptr,
    };
    const bool seenInside = node.seen.in == Place::Pod || node.seen.in == Place::Container;
    const auto& container = m_job.container;
    if (container && !seenInside) {
        view.seesNodeFiles = false;
        if (container->attachment != Attachment::Host) {
            view.netdevs = &containerNetdevs();
            view.seesNodeNetwork = view.seesNodeGids = false;
        }
        if (container->attachment == Attachment::Sriov)
            view.hcas = nullptr;
    }
    view.sharesGidTables = container && container->attachment == Attachment::Secondary && !container->ownsItsPorts;
    view.canOpenDevices = !container || container->hasRdmaDevices != false;
    if (m_job.scheduler == Scheduler::Slurm)
        view.seesNodeLimits = node.seen.in == Place::Slurm || node.seen.via == "slurm";
    else
        view.seesNodeLimits = !container || seenInside;
    const LibraryFile* ownUcx = view.seesNodeFiles ? node.library("ucx") : nullptr;
    view.ucx = m_job.ucx || !ownUcx ? m_job.ucx : Version::parse(ownUcx->version.value_or(""));
    view.environment = environmentOn(node, view);
    return view;
}

std::shared_ptr<const Environment> Resolver::environmentOn(const Node& node, const View& view) {
    const std::string nodeName = node.jobName();
    const auto files = configFilesRead(view);
    std::string likeness;
    for (const Setting& setting : m_job.settings)
        likeness += setting.reach == Reach::EveryRank && setting.nodes.admits(nodeName) ? '1' : '0';
    for (const ConfigFile* file : files)
        likeness += '\0' + file->path + '\0' + file->text;
    auto ucxLines = ucxFileLines(files, view);
    for (const Setting& line : ucxLines)
        likeness += '\0' + std::to_string(line.valueSpan.offset) + (line.value ? "=" : "?");
    auto& shared = m_environments[likeness];
    if (shared)
        return shared;

    auto environment = std::make_shared<Environment>();
    for (const Layer layer : {Layer::Image, Layer::Environment, Layer::ConfigFile}) {
        for (std::size_t i = 0; i < m_job.settings.size(); ++i) {
            if (likeness[i] != '1' || m_job.settings[i].layer != layer)
                continue;
            if (layer == Layer::ConfigFile)
                applyConfigLine(*environment, m_job.settings[i]);
            else
                applySetting(*environment, m_job.settings[i]);
        }
    }
    const auto ownFile = environment->variables.find("NCCL_CONF_FILE");
    const bool replacesUserFile =
        view.nccl.has(replacesUsersConfFile) && ownFile != environment->variables.end() && ownFile->second.text != "";
    for (const ConfigFile* file : files) {
        if (isUcxConf(file->path) ||
            (replacesUserFile && !file->path.starts_with("/etc/") && file->path != ownFile->second.text))
            continue;
        for (Setting& line : readNcclConf(file->text, file->path))
            if (line.reach == Reach::EveryRank)
                applyConfigLine(*environment, environment->fromNodeFiles.emplace_back(std::move(line)));
    }
    for (Setting& line : ucxLines)
        applyConfigLine(*environment, environment->fromNodeFiles.emplace_back(std::move(line)));
    return shared = std::move(environment);
}

std::vector<const Node*> nodesOfJob(const Job& job, const Cluster& cluster) {
    const auto isAmong = [](const std::set<std::string>& names, const Node& node) {
        return !names.empty() && (names.contains(node.name) || names.contains(node.jobName()) ||
                                  names.contains(node.hostname.value_or("")));
    };
    const std::set<std::string> named(job.nodes.begin(), job.nodes.end());
    const std::set<std::string> excluded(job.excludedNodes.begin(), job.excludedNodes.end());
    std::vector<const Node*> allowed;
    std::vector<const Node*> chosen;
    for (const Node& node : cluster.nodes) {
        if (isAmong(excluded, node))
            continue;
        allowed.push_back(&node);
        if (isAmong(named, node))
            chosen.push_back(&node);
    }
    // Slurm adds nodes to a list that is shorter than the count. A list from another cluster names none of these.
    const bool listIsWhole = !job.nodeCount || std::cmp_less_equal(*job.nodeCount, named.size());
    return listIsWhole && !chosen.empty() ? chosen : allowed;
}

} // namespace weft
