#include "learn/DrillMakers.h"

#include "predict/nccl/GidChoice.h"
#include "predict/nccl/NameList.h"
#include "predict/nccl/Predict.h"
#include "predict/ucx/UcxPredictor.h"

#include <fmt/format.h>

namespace weft::learn {
namespace {

constexpr const char* failsOption = "fails";

// A question's settings, predicted on its node.
struct Oracle {
    Oracle(const DrillQuestion& question, const Node& node)
        : job(jobOf(question)), view(resolve(job, node)), choices(predict(view)) {}

    static Job jobOf(const DrillQuestion& question) {
        Job job{.nccl = Version::parse(question.nccl), .ucx = Version::parse(question.ucx)};
        for (const std::string& line : question.settings)
            job.settings.push_back({.name = line.substr(0, line.find('=')), .value = line.substr(line.find('=') + 1)});
        return job;
    }

    Job job;
    View view;
    Choices choices;
};

Netdev drillInterface(const std::string& name, const std::string& address, bool up = true) {
    Netdev netdev{.name = name, .up = up, .addresses = std::vector<Prefix>()};
    if (!address.empty())
        netdev.addresses->push_back(*Prefix::parse(address));
    return netdev;
}

Node drillNode(std::vector<Hca> hcas) {
    return {.name = "node", .netdevs = {{drillInterface("eno1", "10.0.0.5/24")}}, .hcas = std::move(hcas)};
}

Port drawRocePort(Dice& dice) {
    const int rack = dice.between(1, 40);
    const int host = dice.between(2, 99);
    const int suffix = dice.between(0x1000, 0xffff);
    const std::string v4 = fmt::format("10.20.{}.{}", rack, host);
    const std::string second = fmt::format("192.168.{}.{}", rack, host);
    const std::string v6 = fmt::format("fd00:{}::{}", rack, host);
    Names addresses =
        dice.among<Names>({{v4}, {v4}, {v6, v4}, {v4, v6}, {second, v4}, {v4, second}, {v6}, {"", v4}, {}});
    addresses.insert(addresses.begin(), fmt::format("fe80::a288:c2ff:fe3b:{:x}", suffix));
    Port port{.state = PortState::Active, .linkLayer = LinkLayer::Ethernet, .gids = std::vector<Gid>()};
    int index = 0;
    for (const std::string& address : addresses) {
        for (const GidType type : {GidType::V1, GidType::V2}) {
            if (!address.empty()) // else one that was removed, which leaves its slots empty
                port.gids->push_back({index, *Address::parse(address), type});
            ++index;
        }
    }
    return port;
}

Names drawGidSettings(Dice& dice, const Port& port) {
    Names settings;
    if (dice.oneIn(4))
        settings.push_back("NCCL_IB_GID_INDEX=" +
                           (dice.oneIn(3) ? "auto" : std::to_string(dice.from(*port.gids).index)));
    if (dice.oneIn(2))
        settings.emplace_back(dice.among({"NCCL_IB_ADDR_FAMILY=AF_INET6", "NCCL_IB_ADDR_FAMILY=AF_INET6",
                                          "NCCL_IB_ADDR_FAMILY=inet6", "NCCL_IB_ADDR_RANGE=10.20.0.0/16",
                                          "NCCL_IB_ADDR_RANGE=192.168.0.0/16", "NCCL_IB_ROCE_VERSION_NUM=1"}));
    return settings;
}

// What the predictor read differently from how it looks.
void explainOddValues(DrillQuestion& question) {
    for (const std::string& setting : question.settings) {
        if (setting.ends_with("=auto") || setting.ends_with("=true"))
            question.explanation.push_back(fmt::format("{} is read as a number, and text is 0.", quote(setting)));
        if (setting.ends_with("=inet6"))
            question.explanation.emplace_back("Only the exact text `AF_INET6` means IPv6.");
    }
}

std::vector<Hca> drawHcas(Dice& dice, std::size_t count) {
    Names unused = dice.oneIn(4) ? Names{"mlx5_0", "mlx5_1", "mlx5_bond_0", "ibp1", "ibp2", "ibp10", "ibp12"}
                                 : Names{"mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3", "mlx5_10", "mlx5_11", "mlx5_20"};
    while (unused.size() > count)
        unused.erase(unused.begin() + dice.between(0, static_cast<int>(unused.size()) - 1));
    std::vector<Hca> hcas;
    for (const std::string& name : unused) {
        const PortState state = dice.oneIn(6) ? PortState::Down : PortState::Active;
        const std::string netdev = fmt::format("ens{}np0", hcas.size() + 1);
        hcas.push_back({.name = name, .ports = {{.state = state, .linkLayer = LinkLayer::Ethernet, .netdev = netdev}}});
    }
    return hcas;
}

std::string hcaListing(const std::vector<Hca>& hcas) {
    std::string listing = fmt::format("{:<13}{:<6}{:<8}{}\n", "DEVICE", "PORT", "STATE", "INTERFACE");
    for (const Hca& hca : hcas)
        listing += fmt::format("{:<13}{:<6}{:<8}{}\n", hca.name, 1, nameOf(*hca.ports[0].state), *hca.ports[0].netdev);
    return listing;
}

std::string drawHcaList(Dice& dice, const std::vector<Hca>& hcas) {
    const std::string signs = dice.among({"", "", "", "=", "^", "^="});
    const std::string port = dice.oneIn(4) ? ":1" : "";
    Names entries;
    for (int left = dice.between(1, 3); left > 0; --left) {
        const Hca hca = dice.from(hcas);
        // The name with one digit is the one that others start with.
        const std::string shorter =
            hca.name.substr(0, hca.name.find_first_of("0123456789", hca.name[0] == 'm' ? 5 : 0) + 1);
        const std::string name = dice.among<std::string>(
            {hca.name, hca.name, hca.name, shorter, shorter, shorter, hca.name.substr(0, 3), *hca.ports[0].netdev});
        if (!contains(entries, name + port))
            entries.push_back(name + port);
    }
    const bool repeatsSigns = dice.oneIn(5);
    return "NCCL_IB_HCA=" + signs + join(entries, repeatsSigns ? "," + signs : ",");
}

std::string whyListed(const NameList& list, const std::string& name) {
    const auto entry =
        std::ranges::find_if(list.entries, [&](const NameList::Entry& each) { return list.matches(each, name, 1); });
    if (entry == list.entries.end())
        return list.excludes ? "no entry excludes it" : "no entry matches it";
    return fmt::format("{} {} it{}", quote(entry->text), list.excludes ? "excludes" : "matches",
                       entry->name == name ? "" : ", as a prefix");
}

void explainHcaList(DrillQuestion& question, const Oracle& oracle) {
    const NameList list = hcaListOf(oracle.view);
    question.explanation.push_back(fmt::format("The list {}, and its entries are {}.",
                                               list.excludes ? "excludes" : "includes",
                                               list.exact ? "whole names" : "prefixes"));
    for (const NameList::Entry& entry : list.entries) {
        if (entry.name.starts_with('^') || entry.name.starts_with('='))
            question.explanation.push_back(fmt::format(
                "`^` and `=` count only at the very start, so in {} they are part of the name.", quote(entry.text)));
        else if (entry.name.starts_with("ens"))
            question.explanation.push_back(
                fmt::format("{} is an IP interface, and matches no device.", quote(entry.name)));
    }
    for (const Hca& hca : *oracle.view.hcas) {
        const bool isDown = hca.ports[0].state != PortState::Active;
        question.explanation.push_back(fmt::format("{} is {}: {}.", quote(hca.name),
                                                   contains(question.answer, hca.name) ? "used" : "skipped",
                                                   isDown ? "its port is not active" : whyListed(list, hca.name)));
    }
}

std::vector<Netdev> drawInterfaces(Dice& dice) {
    const int host = dice.between(2, 250);
    const auto on = [host](const char* network) { return fmt::format("{}.{}/24", network, host); };
    std::vector<Netdev> netdevs{drillInterface("lo", "127.0.0.1/8")};
    const auto maybe = [&](int cases, const char* name, const std::string& address, bool up = true) {
        if (dice.oneIn(cases))
            netdevs.push_back(drillInterface(name, address, up));
    };
    maybe(5, "usb0", "169.254.3.1/24");
    maybe(4, "virbr0", "192.168.122.1/24");
    maybe(4, "eth0", on("10.9.0"), false);
    maybe(1, dice.among({"eno1", "eth1", "ens5"}), on("10.0.0"));
    maybe(3, "eth10", on("10.40.0"));
    maybe(3, "ib0", "");
    maybe(4, "ib1", on("10.30.1"));
    maybe(2, "docker0", "172.17.0.1/16");
    return netdevs;
}

std::string drawIfname(Dice& dice, const std::vector<Netdev>& netdevs) {
    const std::string one = dice.from(netdevs).name;
    const std::string other = dice.from(netdevs).name;
    return dice.among<std::string>({"^docker0", "^lo,docker", "^" + one, one, "=" + one, one.substr(0, 2), "eth1",
                                    "=eth", "eth0", one == other ? "ib,en" : one + "," + other});
}

} // namespace

DrillQuestion askGid(Dice& dice) {
    DrillQuestion question{.prompt = "Which GID index will NCCL use on this RoCE port?"};
    question.nccl = dice.among({"2.18.5", "2.20.5", "2.21.5", "2.23.4", "2.27.7", "2.28.9", "2.30.7"});
    const Port port = drawRocePort(dice);
    question.settings = drawGidSettings(dice, port);
    const Node node = drillNode({{.name = "mlx5_0", .ports = {port}}});
    const Oracle oracle(question, node);
    question.answer = {std::to_string(oracle.choices.ports.front().gidIndex.value)};
    explainOddValues(question);
    question.listing = fmt::format("{:<7}{:<29}{}\n", "INDEX", "GID", "VERSION");
    for (const Gid& gid : *port.gids) {
        question.options.push_back(std::to_string(gid.index));
        question.listing +=
            fmt::format("{:<7}{:<29}{}\n", gid.index, (gid.value.isV4() ? "::ffff:" : "") + gid.value.text(),
                        gid.type == GidType::V2 ? "v2" : "v1");
        const bool isTaken = question.options.back() == question.answer.front();
        if (isTaken || gid.isRoutable())
            question.explanation.push_back(fmt::format("Index {} is {}{}.", gid.index, isTaken ? "taken: " : "",
                                                       explainGid(oracle.view, port, gid)));
    }
    return question;
}

DrillQuestion askNics(Dice& dice) {
    DrillQuestion question{.prompt = "Which devices will NCCL use?", .takesSeveral = true};
    const Node node = drillNode(drawHcas(dice, 6));
    question.settings = {drawHcaList(dice, *node.hcas)};
    question.listing = hcaListing(*node.hcas);
    const Oracle oracle(question, node);
    for (const Hca& hca : *node.hcas)
        question.options.push_back(hca.name);
    for (const PortChoice& choice : oracle.choices.ports)
        question.answer.push_back(choice.hca->name);
    explainHcaList(question, oracle);
    return question;
}

DrillQuestion askInterface(Dice& dice) {
    DrillQuestion question{
        .prompt = "Which interface will NCCL bootstrap on, or does it fail? They are in the kernel's order."};
    question.nccl = dice.among({"2.21.5", "2.27.7", "2.28.9", "2.30.7"});
    const Node node{.name = "node", .netdevs = drawInterfaces(dice), .hcas = std::vector<Hca>()};
    if (!dice.oneIn(3))
        question.settings = {"NCCL_SOCKET_IFNAME=" + drawIfname(dice, *node.netdevs)};
    const Oracle oracle(question, node);
    const auto& bootstrap = oracle.choices.bootstrap;
    question.answer = {bootstrap.chosen() ? bootstrap.value : failsOption};
    question.explanation = {
        fmt::format("{}: {}.", bootstrap.chosen() ? quote(bootstrap.value) : "It fails", bootstrap.reason)};
    question.listing = fmt::format("{:<11}{:<7}{}\n", "INTERFACE", "STATE", "ADDRESS");
    for (const Netdev& netdev : *node.netdevs) {
        question.options.push_back(netdev.name);
        question.listing += fmt::format("{:<11}{:<7}{}\n", netdev.name, *netdev.up ? "UP" : "DOWN",
                                        netdev.addresses->empty() ? "none" : netdev.addresses->front().text());
        if (netdev.addresses->empty())
            question.explanation.push_back(quote(netdev.name) + " has no address, so it never counts.");
        else if (!*netdev.up)
            question.explanation.push_back(quote(netdev.name) + " is down, which NCCL minds only from 2.28.");
    }
    question.options.emplace_back(failsOption);
    return question;
}

DrillQuestion askDscp(Dice& dice) {
    const int dscp = dice.oneIn(2) ? dice.among({24, 26, 34, 40, 46, 48}) : dice.between(1, 63);
    const int ecn = dice.among({0, 0, 2});
    if (dice.oneIn(4))
        return {
            .prompt =
                fmt::format("The lossless queue takes DSCP {}. What is the lowest `NCCL_IB_TC` that gives it?", dscp),
            .answer = {std::to_string(dscp * 4)},
            .explanation = {fmt::format(
                "The variable is the whole byte, with the DSCP in its upper six bits: {} x 4 = {}.", dscp, dscp * 4)}};
    const std::string byte = std::to_string(dscp * 4 + ecn);
    const std::string text =
        dice.among<std::string>({byte, byte, byte, std::to_string(dscp), fmt::format("{:#x}", dscp * 4)});
    const std::int64_t value = *integerAsNcclReads(text);
    return {.prompt = "Which DSCP will the RoCE packets carry?",
            .settings = {"NCCL_IB_TC=" + text},
            .answer = {std::to_string(value / 4)},
            .explanation = {fmt::format("NCCL reads {} as {}, which is {:06b} {:02b} in binary.", quote(text), value,
                                        value / 4, value % 4),
                            fmt::format("The upper six bits are the DSCP, {}; the lower two are for ECN.", value / 4)}};
}

DrillQuestion askNetwork(Dice& dice) {
    DrillQuestion question{.prompt =
                               "No plugin is installed. Which network will NCCL use between nodes, or does it fail?",
                           .nccl = "2.27.7",
                           .options = {"IB", "Socket", failsOption}};
    const Node node = drillNode(drawHcas(dice, 3));
    if (!dice.oneIn(6))
        question.settings.push_back(drawHcaList(dice, *node.hcas));
    if (dice.oneIn(2))
        question.settings.push_back(fmt::format("NCCL_IB_DISABLE={}", dice.among({"0", "1", "1", "true"})));
    if (dice.oneIn(2))
        question.settings.push_back(fmt::format("NCCL_NET={}", dice.among({"IB", "IB", "ib", "Socket"})));
    question.listing = hcaListing(*node.hcas);
    const Oracle oracle(question, node);
    const auto& network = oracle.choices.network;
    question.answer = {network.chosen() ? network.value : failsOption};
    question.explanation = {
        fmt::format("{}: {}.", network.chosen() ? quote(network.value) : "It fails", network.reason)};
    if (network.value == "IB")
        question.explanation.emplace_back("NCCL calls every verbs network `IB`, RoCE too.");
    explainOddValues(question);
    return question;
}

DrillQuestion askUcx(Dice& dice) {
    DrillQuestion question{.prompt =
                               "The ports are InfiniBand, with only GID entry 0, and `eno1` has an address. How will "
                               "UCX reach a node like this one, or does it fail?",
                           .ucx = dice.among({"1.16.0", "1.18.1", "1.20.1", "1.22.0"}),
                           .options = {"rdma", "tcp", failsOption}};
    Node node = drillNode(drawHcas(dice, 2));
    for (Hca& hca : *node.hcas) {
        hca.driver = "mlx5_core";
        hca.ports[0].linkLayer = LinkLayer::InfiniBand;
        hca.ports[0].netdev = fmt::format("ib{}", &hca - node.hcas->data());
        hca.ports[0].gids = {{{0, *Address::parse("fe80::1"), GidType::V1}}};
    }
    const std::string card = dice.from(*node.hcas).name;
    if (!dice.oneIn(3))
        question.settings.push_back("UCX_NET_DEVICES=" + dice.among<std::string>({card + ":1", card + ":1,eno1", card,
                                                                                  card + ",eno1", "^eno1", "eno1"}));
    if (!dice.oneIn(3))
        question.settings.push_back(fmt::format(
            "UCX_TLS={}", dice.among({"rc,sm,self", "ib,tcp", "tcp,self", "rc_verbs,self", "roce,tcp", "^tcp"})));
    if (dice.oneIn(3) || question.settings.empty())
        question.settings.emplace_back(dice.among({"UCX_IB_GID_INDEX=3", "UCX_IB_GID_INDEX=auto",
                                                   "UCX_IB_GPU_DIRECT_RDMA=true", "UCX_IB_GPU_DIRECT_RDMA=try"}));
    question.listing = hcaListing(*node.hcas);
    const Job job = Oracle::jobOf(question);
    const UcxChoices choices = predictUcx(job, {}, node);
    question.answer = {choices.fails() ? failsOption : choices.network.value};
    question.explanation = {fmt::format("{}: {}.",
                                        choices.start.fails() ? "It does not start"
                                        : choices.fails()     ? "It cannot connect"
                                                              : upper(choices.network.value),
                                        choices.network.reason)};
    for (const UcxFlaw& flaw : choices.flaws)
        question.explanation.push_back(fmt::format("Besides, {}.", flaw.what));
    return question;
}

} // namespace weft::learn
