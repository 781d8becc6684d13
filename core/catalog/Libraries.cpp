#include "catalog/Libraries.h"

#include "base/Embedded.h"
#include "base/YamlFile.h"
#include "model/Address.h"

namespace weft {
namespace {

constexpr std::string_view listSyntaxWords[] = {"ports", "names", "names-by-gpu", "file"};
constexpr std::string_view pitfallKindWords[] = {"transport", "driver"};
constexpr std::string_view severityWords[] = {"note", "warning", "error"};
constexpr std::string_view gidPickWords[] = {"as-nccl", "first-routable"};

YamlFile librariesFile() {
    constexpr const char* path = "resources/catalog/libraries.yaml";
    return {embedded(path).value(), path};
}

std::vector<Technology> technologiesIn(const YamlFile& yaml, const YAML::Node& list) {
    std::vector<Technology> technologies;
    for (const YAML::Node& word : yaml.list(list))
        technologies.push_back(yaml.choice<Technology>(word));
    return technologies;
}

DeviceSource deviceSourceIn(const YamlFile& yaml, const YAML::Node& row) {
    yaml.allowKeys(row, {"variable", "option", "key", "syntax", "unless", "must-exist"});
    DeviceSource source{.syntax = static_cast<ListSyntax>(yaml.oneOf(yaml.child(row, "syntax"), listSyntaxWords)),
                        .unless = yaml.texts(row["unless"]),
                        .mustExist = yaml.flag(row, "must-exist", false)};
    yaml.read(row, "variable", source.variable);
    yaml.read(row, "option", source.option);
    yaml.read(row, "key", source.key);
    return source;
}

Pitfall pitfallIn(const YamlFile& yaml, const YAML::Node& row) {
    yaml.allowKeys(row, {"kind", "on", "when", "unless", "lacks", "at", "severity", "message", "effect", "advice",
                         "set", "remove"});
    Pitfall pitfall{.kind = static_cast<Pitfall::Kind>(yaml.oneOf(yaml.child(row, "kind"), pitfallKindWords)),
                    .on = technologiesIn(yaml, row["on"]),
                    .when = yaml.texts(row["when"]),
                    .unless = yaml.texts(row["unless"]),
                    .lacks = yaml.texts(row["lacks"]),
                    .message = yaml.require(row, "message"),
                    .effect = yaml.require(row, "effect"),
                    .fix = {yaml.require(row, "advice")}};
    yaml.read(row, "at", pitfall.at);
    if (row["severity"])
        pitfall.severity = static_cast<Severity>(yaml.oneOf(row["severity"], severityWords));
    for (const auto& [name, value] : yaml.entries(row["set"]))
        pitfall.fix.changes.push_back({Change::Kind::Set, name, yaml.text(value)});
    for (const std::string& name : yaml.texts(row["remove"]))
        pitfall.fix.changes.push_back({Change::Kind::Remove, name});
    return pitfall;
}

LibrarySpec librarySpecIn(const YamlFile& yaml, const YAML::Node& entry) {
    yaml.allowKeys(entry, {"name", "source", "library", "carries", "only-on-nvidia", "named-by", "switched-on-by",
                           "bypassed-by", "fabrics", "devices", "device-prefix", "without-devices", "picks-gid",
                           "reads-gid-on-infiniband", "mirrors", "takes-whole-interface-names", "default-interface",
                           "pitfalls"});
    yaml.require(entry, "source");
    LibrarySpec spec{.name = yaml.require(entry, "name"),
                     .library = static_cast<Library>(yaml.oneOf(yaml.child(entry, "library"), libraryWords)),
                     .isOnlyOnNvidia = yaml.flag(entry, "only-on-nvidia", false),
                     .namedBy = yaml.texts(entry["named-by"]),
                     .switchedOnBy = yaml.texts(entry["switched-on-by"]),
                     .bypassedBy = yaml.texts(entry["bypassed-by"]),
                     .fabrics = technologiesIn(yaml, entry["fabrics"]),
                     .picksFirstRoutableGid = entry["picks-gid"] && yaml.oneOf(entry["picks-gid"], gidPickWords) == 1,
                     .readsGidOnInfiniBand = yaml.flag(entry, "reads-gid-on-infiniband", false),
                     .takesWholeInterfaceNames = yaml.flag(entry, "takes-whole-interface-names", false)};
    if (entry["carries"])
        spec.carries = static_cast<Payload>(yaml.oneOf(entry["carries"], payloadWords));
    for (const YAML::Node& row : yaml.list(entry["devices"]))
        spec.devices.push_back(deviceSourceIn(yaml, row));
    if (const YAML::Node prefix = entry["device-prefix"]) {
        spec.prefixVariable = yaml.require(prefix, "variable");
        spec.defaultPrefix = yaml.require(prefix, "default");
    }
    yaml.read(entry, "without-devices", spec.withoutDevices);
    yaml.read(entry, "default-interface", spec.defaultInterface);
    for (const auto& [name, row] : yaml.entries(entry["mirrors"])) {
        yaml.allowKeys(row, {"reads", "default"});
        spec.mirrors[name].reads = yaml.texts(yaml.child(row, "reads"));
        yaml.read(row, "default", spec.mirrors[name].defaultValue);
    }
    for (const YAML::Node& row : yaml.list(entry["pitfalls"]))
        spec.pitfalls.push_back(pitfallIn(yaml, row));
    return spec;
}

OwnAddress ownAddressIn(const YamlFile& yaml, const YAML::Node& entry) {
    yaml.allowKeys(entry, {"variable", "source", "of", "flows", "default", "default-when", "default-unless"});
    yaml.require(entry, "source");
    OwnAddress address{.variable = yaml.require(entry, "variable"),
                       .of = yaml.require(entry, "of"),
                       .defaultWhen = yaml.texts(entry["default-when"]),
                       .defaultUnless = yaml.texts(entry["default-unless"])};
    for (const YAML::Node& word : yaml.list(entry["flows"]))
        address.flows.push_back(static_cast<Library>(yaml.oneOf(word, libraryWords)));
    yaml.read(entry, "default", address.defaultValue);
    return address;
}

template <class Read> auto libraryEntries(const char* key, Read read) {
    const YamlFile yaml = librariesFile();
    std::vector<decltype(read(yaml, yaml.root()))> entries;
    for (const YAML::Node& entry : yaml.list(yaml.child(yaml.root(), key)))
        entries.push_back(read(yaml, entry));
    return entries;
}

} // namespace

std::string LibrarySpec::variableFor(std::string_view ofNccl) const {
    const auto mirror = mirrors.find(ofNccl);
    return mirror == mirrors.end() ? "" : mirror->second.reads.front();
}

const std::vector<LibrarySpec>& librarySpecs() {
    static const auto specs = libraryEntries("libraries", librarySpecIn);
    return specs;
}

const std::vector<OwnAddress>& ownAddresses() {
    static const auto addresses = libraryEntries("addresses", ownAddressIn);
    return addresses;
}

bool isOwnAddress(std::string_view variable) {
    return std::ranges::count(ownAddresses(), variable, &OwnAddress::variable) > 0;
}

bool meansOwnHost(std::string_view address) {
    const auto parsed = Address::parse(address);
    return address == "localhost" || address == "0.0.0.0" || (parsed && (parsed->isLoopback() || parsed->isZero()));
}

} // namespace weft
