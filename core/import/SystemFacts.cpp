#include "import/Pattern.h"
#include "import/Readers.h"

namespace weft::paste {
namespace {

std::optional<Reading> takeVirtualisation(Scan& scan, const Pipeline& command) {
    static const Pattern container("^(docker|podman|lxc|lxc-libvirt|systemd-nspawn|rkt|container-other|openvz|pouch)$");
    static const Pattern machine(
        "^(kvm|qemu|amazon|google|microsoft|vmware|xen|oracle|bochs|parallels|bhyve|vm-other)$");
    const std::string answer(scan.line());
    if (container.isIn(answer))
        scan.draft.statedPlace = scan.draft.ownsVeth ? scan.draft.statedPlace : Place::Container;
    else if (machine.isIn(answer) || (answer == "none" && !command.has("-c") && !command.has("--container")))
        scan.draft.node.virtualMachine = answer != "none";
    else
        return std::nullopt;
    return Reading{"systemd-detect-virt", answer == "none" ? "bare metal" : answer};
}

std::optional<Reading> takeSystemFact(Scan& scan) {
    static const Pattern hostName(R"(^[a-zA-Z\d][a-zA-Z\d.-]*$)");
    static const Pattern kernel(R"(^(?:Linux \S+ )?(\d+\.\d+\.\d+\S*))");
    Node& node = scan.draft.node;
    if (const Pipeline* command = scan.command("systemd-detect-virt"))
        if (auto reading = takeVirtualisation(scan, *command))
            return reading;
    if (const auto found = scan.command("uname") ? kernel.find(scan.line()) : std::nullopt) {
        node.kernel = (*found)[0];
        return Reading{"uname", "Linux " + printable(*node.kernel)};
    }
    const auto& pipelines = scan.block.command->pipelines;
    const bool answersHostname = scan.position() == 0 && !pipelines.empty() &&
                                 pipelines.front().program == "hostname" && !pipelines.front().hasLetter('i') &&
                                 !pipelines.front().hasLetter('I');
    if (!answersHostname || !hostName.isIn(scan.line()))
        return std::nullopt;
    node.hostname = scan.line();
    return Reading{"hostname", *node.hostname};
}

// The files of that `name` that a lone `ls` of the folder shows. A missing folder has none.
SeenList<std::string> filesListedIn(Scan& scan, const std::string& folder, const Pattern& name) {
    const Pipeline* command = scan.position() == 0 ? scan.soleCommand("ls") : nullptr;
    const Names folders = command ? command->operands() : Names{};
    if (folders.size() != 1 || !contains(Names{folder, folder + "/", folder + "/*"}, folders.front()) ||
        command->isFiltered() || command->hasLetter('d') || scan.block.elided || hasText(scan.line(), "denied"))
        return std::nullopt;
    Names files;
    for (; !scan.done(); scan.next()) {
        const std::size_t before = files.size();
        for (const std::string_view word : scan.words())
            if (name.isIn(baseName(word)))
                files.emplace_back(baseName(word));
        if (files.size() == before && scan.position() > 0 && scan.block.lines[scan.position()].followsRemark)
            break;
    }
    sortUnique(files);
    return files;
}

} // namespace

std::optional<Reading> readSystemFact(Scan& scan) {
    auto reading = takeSystemFact(scan);
    if (reading)
        scan.next();
    return reading;
}

std::optional<Reading> readUcxVersion(Scan& scan) {
    static const Pattern version(R"(^# (?:Library version: |UCT version=|Version )(\d+\.\d+[\d.]*))");
    static const Pattern more("^# (Library path|API headers|Git branch|[cC]onfigured with)");
    const auto found = version.find(scan.line());
    if (!found)
        return std::nullopt;
    LibraryFile ucx{"ucx", {}, std::string((*found)[0])};
    for (scan.next(); more.isIn(scan.line()); scan.next())
        learn(ucx.path, textIfAny(after(scan.words(), "path:")));
    SeenList<LibraryFile>& libraries = scan.draft.node.libraries;
    std::erase_if(libraries ? *libraries : libraries.emplace(),
                  [](const LibraryFile& known) { return known.name == "ucx"; });
    libraries->push_back(ucx);
    return Reading{"ucx_info", "UCX " + *ucx.version};
}

std::optional<Reading> readSysctl(Scan& scan) {
    static const Pattern row(R"(^((?:net|kernel|vm|fs)\.\S+) =\s*(.*)$)");
    static const Pattern wanted(R"(\.(rp_filter|arp_ignore|arp_announce|arp_filter|numa_balancing)$)");
    const std::size_t start = scan.position();
    std::size_t count = 0;
    while (const auto found = row.find(scan.line())) {
        if (wanted.isIn((*found)[0])) {
            scan.draft.node.sysctls[std::string((*found)[0])] = (*found)[1];
            ++count;
        }
        scan.next();
    }
    if (scan.position() == start)
        return std::nullopt;
    return Reading{"sysctl", count > 0 ? counted(count, "setting") : "none of these settings bears on NCCL", count > 0};
}

std::optional<Reading> readDeviceFiles(Scan& scan) {
    static const Pattern name(R"(^((uverbs|umad|issm|ucm)\d+|rdma_cm|by-ibdev|by-path)$)");
    const auto files = filesListedIn(scan, "/dev/infiniband", name);
    learn(scan.draft.node.rdmaDeviceFiles, files);
    return files ? std::optional(Reading{"ls /dev/infiniband", counted(files->size(), "file")}) : std::nullopt;
}

std::optional<Reading> readImexChannels(Scan& scan) {
    static const Pattern name(R"(^channel\d+$)");
    const auto files = filesListedIn(scan, "/dev/nvidia-caps-imex-channels", name);
    learn(scan.draft.node.imexChannels, files);
    return files ? std::optional(Reading{"IMEX channels", counted(files->size(), "channel")}) : std::nullopt;
}

} // namespace weft::paste
