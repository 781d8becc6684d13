#include "catalog/Programs.h"

#include "base/Embedded.h"
#include "base/YamlFile.h"

namespace weft {
namespace {

YamlFile programsPart(const std::string& name) {
    const std::string path = "resources/programs/parts/" + name;
    return {embedded(path).value(), path};
}

std::vector<FlowRow> flowRowsIn(const YamlFile& yaml) {
    std::vector<FlowRow> rows;
    for (const YAML::Node& row : yaml.list(yaml.child(yaml.root(), "flows"))) {
        yaml.allowKeys(row, {"carries", "over", "when", "and", "unless", "perhaps"});
        rows.push_back({static_cast<Payload>(yaml.oneOf(yaml.child(row, "carries"), payloadWords)),
                        static_cast<Library>(yaml.oneOf(yaml.child(row, "over"), libraryWords)),
                        yaml.texts(row["when"]), yaml.texts(row["and"]), yaml.texts(row["unless"]),
                        yaml.flag(row, "perhaps", false)});
    }
    return rows;
}

ServerSize serverSizeIn(const YamlFile& yaml, const YAML::Node& node) {
    yaml.allowKeys(node, {"gpus", "copies", "nodes", "meets-at", "joined-by", "more-options-in"});
    ServerSize size{.gpus = yaml.texts(node["gpus"]), .joinedBy = yaml.texts(node["joined-by"])};
    yaml.read(node, "copies", size.copies);
    yaml.read(node, "nodes", size.nodes);
    yaml.read(node, "meets-at", size.meetsAt);
    yaml.read(node, "more-options-in", size.moreOptionsIn);
    return size;
}

Program programIn(const YamlFile& yaml) {
    const YAML::Node& root = yaml.root();
    yaml.allowKeys(root, {"name", "source", "started-as", "images", "runs-in-pairs", "starts-own-workers", "is-cluster",
                          "size", "ray", "flows", "server"});
    yaml.require(root, "source");
    Program program{.name = yaml.require(root, "name"),
                    .startedAs = yaml.texts(yaml.child(root, "started-as")),
                    .images = yaml.texts(root["images"]),
                    .runsInPairs = yaml.texts(root["runs-in-pairs"]),
                    .startsOwnWorkers = yaml.flag(root, "starts-own-workers", false),
                    .isCluster = yaml.flag(root, "is-cluster", false),
                    .flows = flowRowsIn(yaml)};
    if (root["server"])
        program.server = readServer(yaml, root["server"]);
    if (root["size"])
        program.size = serverSizeIn(yaml, root["size"]);
    if (const YAML::Node ray = root["ray"]) {
        yaml.allowKeys(ray, {"copies", "never-replaces", "copies-all-when", "more-in", "otherwise"});
        program.ray = {yaml.texts(ray["copies"]), yaml.texts(ray["never-replaces"]), yaml.texts(ray["copies-all-when"]),
                       yaml.texts(ray["more-in"]), yaml.require(ray, "otherwise")};
    }
    return program;
}

bool isStartedAs(const Invocation& invocation, std::string_view form) {
    const std::size_t blank = form.find(' ');
    // Every word of a script comes here, and fnmatch is slow.
    const std::string_view name = form.substr(0, blank);
    return invocation.program.starts_with(name.substr(0, name.find('*'))) &&
           invocation.program.ends_with(name.substr(name.rfind('*') + 1)) && matchesPattern(invocation.program, name) &&
           (blank == std::string_view::npos ||
            (!invocation.arguments.empty() && invocation.arguments.front().text == form.substr(blank + 1)));
}

Signs handoverSigns(const char* key) {
    const YamlFile yaml = programsPart("libraries.yaml");
    return yaml.texts(yaml.child(yaml.root(), key));
}

} // namespace

bool Program::needsMpi() const {
    return std::ranges::any_of(flows, [](const FlowRow& row) { return row.library == Library::Mpi && !row.isAssumed; });
}

const std::vector<Program>& allPrograms() {
    static const std::vector<Program> programs = [] {
        std::vector<Program> all;
        for (const EmbeddedFile& file : embeddedUnder("resources/programs/"))
            if (!hasText(file.path, "/parts/"))
                all.push_back(programIn({file.text, std::string(file.path)}));
        return all;
    }();
    return programs;
}

const Program* programOf(const Invocation& invocation) {
    for (const Program& program : allPrograms())
        for (const std::string& form : program.startedAs)
            if (isStartedAs(invocation, form))
                return &program;
    return nullptr;
}

bool holdsCluster(const Invocation& invocation) {
    const Program* program = programOf(invocation);
    return program && program->isCluster;
}

const Program& unknownProgram() {
    static const Program program{.flows = flowRowsIn(programsPart("unknown.yaml"))};
    return program;
}

Names entrypointOf(std::string_view image) {
    const std::string name = lower(image.substr(0, image.find_first_of(":@", image.rfind('/') + 1)));
    for (const Program& program : allPrograms()) {
        if (std::ranges::any_of(program.images, [&](const auto& pattern) { return matchesPattern(name, pattern); })) {
            const auto words = splitWords(program.startedAs.front());
            return {words.begin(), words.end()};
        }
    }
    return {};
}

Invocation invocationOf(const Names& words) {
    auto word = words.begin();
    if (word != words.end() && baseName(*word).starts_with("python"))
        word = std::find_if(word + 1, words.end(), [](const std::string& one) { return !one.starts_with('-'); });
    if (word == words.end())
        return {};
    Invocation invocation{std::string(baseName(*word))};
    while (++word != words.end())
        invocation.arguments.push_back({*word});
    return invocation;
}

const Signs& signsOfMpiWithoutUcx() {
    static const Signs signs = handoverSigns("mpi-without-ucx");
    return signs;
}

const Signs& signsOfNcclOverUcx() {
    static const Signs signs = handoverSigns("nccl-over-ucx");
    return signs;
}

} // namespace weft
