#include "base/Files.h"
#include "import/JsonReaders.h"
#include "import/Pattern.h"
#include "import/Readers.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

// Follows the nesting of JSON without parsing it.
struct Nesting {
    int depth = 0;
    int deepest = 0;
    bool inString = false;

    // The length of `text` up to the bracket that closes the document, or all of it.
    std::size_t take(std::string_view text) {
        for (std::size_t i = 0; i < text.size(); ++i) {
            const char c = text[i];
            if (inString) {
                i += c == '\\' ? 1 : 0;
                inString = c != '"';
            } else if (c == '{' || c == '[') {
                deepest = std::max(deepest, ++depth);
            } else if ((c == '}' || c == ']') && --depth == 0) {
                return i + 1;
            } else {
                inString = c == '"';
            }
        }
        return text.size();
    }
};

bool startsJson(const Scan& scan) {
    static const Pattern opening(R"(^(\[\s*)?\{\s*("|$)|^\[\]$)");
    if (scan.line() == "[" && scan.position() + 1 < scan.block.lines.size())
        return trim(scan.block.lines[scan.position() + 1].text).starts_with('{');
    if (scan.line() == "{" && scan.position() + 1 < scan.block.lines.size())
        return trim(scan.block.lines[scan.position() + 1].text).starts_with('"');
    return opening.isIn(scan.line());
}

Reading readKubectl(Scan& scan, const Json& document) {
    KubernetesObjects& objects = scan.draft.kubernetes;
    const std::size_t nodesBefore = objects.nodes.size();
    const std::size_t attachmentsBefore = objects.attachments.size();
    addKubernetesObjects(document, objects);
    Names parts;
    if (objects.nodes.size() > nodesBefore)
        parts.push_back(counted(objects.nodes.size() - nodesBefore, "node"));
    if (objects.attachments.size() > attachmentsBefore)
        parts.push_back(counted(objects.attachments.size() - attachmentsBefore, "network attachment"));
    if (parts.empty())
        return {"kubectl", "it holds no Node and no NetworkAttachmentDefinition", false};
    return {"kubectl", join(parts, " and ")};
}

Reading readParsed(Scan& scan, const Json& document) {
    if (member(document, "kind").is_string())
        return readKubectl(scan, document);
    if (document.is_array() && document.empty() && scan.soleCommand("rdma"))
        return readRdmaLinkJson(scan, document);
    for (const Json& entry : elementsOf(document)) {
        if (entry.contains("ifname") && entry.contains("port"))
            return readRdmaLinkJson(scan, document);
        if (entry.contains("ifname") && (entry.contains("flags") || entry.contains("addr_info")))
            return readIpAddressJson(scan, document);
        if (entry.contains("priority") && entry.contains("src"))
            return readIpRuleJson(scan, document);
        if (entry.contains("dst"))
            return readIpRouteJson(scan, document);
    }
    return {"JSON", "it is not from kubectl, ip or rdma", false};
}

} // namespace

Result<Json> parseJson(std::string_view text, const std::string& file, int firstLine) {
    Nesting nesting;
    nesting.take(text);
    if (nesting.deepest > deepestJson)
        return fail(fmt::format("the JSON is nested more than {} levels deep", deepestJson), file, firstLine);
    if (nesting.depth > 0)
        return fail("the JSON is cut short", file, firstLine + lineAt(trim(text), trim(text).size()) - 1);
    try {
        return Json::parse(text);
    } catch (const Json::parse_error& error) {
        return fail("the JSON is malformed", file, firstLine + lineAt(text, std::min(error.byte, text.size())) - 1);
    } catch (const Json::exception&) {
        return fail("the JSON holds a number that is out of range", file, firstLine);
    }
}

const Json& member(const Json& object, const char* key) {
    static const Json none;
    const auto found = object.find(key);
    return found == object.end() ? none : *found;
}

std::string textOf(const Json& value) {
    return value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
}

std::span<const Json> elementsOf(const Json& value) {
    return value.is_array() ? std::span<const Json>(value.get_ref<const Json::array_t&>()) : std::span<const Json>();
}

std::optional<Reading> readJsonDocument(Scan& scan) {
    if (!startsJson(scan))
        return std::nullopt;
    const int firstLine = scan.lineNumber();
    Nesting nesting;
    std::string text;
    do {
        text += scan.line().substr(0, nesting.take(scan.line()));
        text += '\n';
        scan.next();
    } while (nesting.depth > 0 && !scan.done());
    const auto document = parseJson(text, scan.block.file, firstLine);
    if (document)
        return readParsed(scan, *document);
    // In a transcript, someone has cut it on purpose with `head` or the like.
    if (scan.block.elided || std::ranges::any_of(scan.block.command->pipelines, &Pipeline::isFiltered))
        return Reading{"JSON", document.error().message, false};
    scan.error = document.error();
    return std::nullopt;
}

} // namespace weft::paste
