#include "catalog/UcxVariables.h"

#include "base/Embedded.h"
#include "catalog/Releases.h"

#include <re2/re2.h>

#include <map>

namespace weft {
namespace {

// The modules of other hardware, which do not load where the table is made. And one name that no table holds.
constexpr const char* unlistedUcxNames[] = {"UCX_CONFIG_DIR", "UCX_CUDA_COPY_*", "UCX_CUDA_IPC_*", "UCX_GAUDI_GDR_*",
                                            "UCX_GDR_COPY_*", "UCX_KNEM_*",      "UCX_RC_GDA_*",   "UCX_ROCM_COPY_*",
                                            "UCX_ROCM_IPC_*", "UCX_UGNI_*",      "UCX_XPMEM_*",    "UCX_ZE_COPY_*"};

struct UcxSyntax {
    std::string_view name;
    const char* pattern; // BOOL, WHOLE and REAL stand for what UCX's parsers share
    const char* expectation;
};

// From ucs/config/parser.c. Most read a number and ignore what follows it. Any other syntax takes any text.
constexpr UcxSyntax ucxSyntaxes[] = {
    {"bool", "BOOL", "y or n"},
    {"ternary", "BOOL|(?i:try|maybe)", "yes, no or try"},
    {"ternary_auto", "BOOL|(?i:try|maybe|auto)", "yes, no, try or auto"},
    {"on_off_auto", "(?i:y|yes|n|no|on|off|try|maybe|auto)|0|1", "on, off or auto"},
    {"int", "WHOLE.*", "a number"},
    {"ulong", "WHOLE.*", "a number"},
    {"uint", "WHOLE.*|(?i:inf)", "a number"},
    {"uint_enum", "WHOLE.*", "a number"},
    {"ulunits", "WHOLE.*|(?i:inf|auto)", "a number or auto"},
    {"hex", R"((?i:auto|0x\s*[-+]?[0-9a-f].*))", "a number that starts with 0x, or auto"},
    {"double", "REAL.*", "a number"},
    {"pos_double", "REAL.*|(?i:auto)", "a number or auto"},
    {"memunits", "(?i:inf|auto|WHOLE([bkmgt](b.*)?)?)", "a size, such as 8192 or 16k, or inf or auto"},
    {"time", "REAL(m|s|[mun]s.*)?", "a time, such as 2s or 500ms"},
    {"time_units", "inf|auto|REAL(m|s|[mun]s.*)?", "a time, such as 2s or 500ms, or inf or auto"},
    {"bw", R"((?i:auto)|REAL\s*(b|[BKMGT][Bb])(ps|/s|s)(\s.*)?)", "a bandwidth, such as 12GBps, or auto"},
    {"range_spec", R"(\s*\+?\d[^-]*(-WHOLE.*)?)", "a number or a range, such as 40000-41000"},
};

const UcxSyntax* ucxSyntaxNamed(std::string_view name) {
    const auto* found = std::ranges::find(ucxSyntaxes, name, &UcxSyntax::name);
    return found == std::end(ucxSyntaxes) ? nullptr : found;
}

bool meetsUcxSyntax(const UcxSyntax& syntax, std::string_view text) {
    static const auto patterns = [] {
        std::map<const UcxSyntax*, RE2> all;
        for (const UcxSyntax& each : ucxSyntaxes) {
            std::string pattern = replaceAll(each.pattern, "BOOL", "(?i:y|yes|n|no)|on|off|0|1");
            pattern = replaceAll(pattern, "WHOLE", R"(\s*[-+]?\d+)");
            pattern = replaceAll(pattern, "REAL", R"(\s*[-+]?(?i:(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?))");
            all.try_emplace(&each, "(?s)" + pattern, RE2::Latin1);
        }
        return all;
    }();
    return RE2::FullMatch({text.data(), text.size()}, patterns.at(&syntax));
}

struct UcxTable {
    std::vector<Version> releases;
    std::vector<UcxVariable> variables; // by name, then release
};

const UcxTable& ucxTable() {
    static const UcxTable table = [] {
        const auto lines = splitLines(embedded("resources/catalog/ucx-variables.tsv").value());
        const auto texts = [](const std::vector<std::string_view>& pieces) {
            return Names(pieces.begin(), pieces.end());
        };
        UcxTable read;
        for (const auto word : splitWords(lines.at(1)))
            if (const auto release = Version::parse(word))
                read.releases.push_back(*release);
        for (const auto line : std::span(lines).subspan(2)) {
            const auto cells = split(line, '\t');
            read.variables.push_back(
                {std::string(cells.at(0)), Version::parse(cells.at(1)).value(), Version::parse(cells.at(2)).value(),
                 texts(splitWords(cells.at(3))), std::string(cells.at(4)),
                 cells.at(5).empty() ? Names() : texts(split(cells.at(5), '|')), std::string(cells.at(6))});
        }
        return read;
    }();
    return table;
}

std::string_view entrySyntax(std::string_view syntax) { return syntax.substr(syntax.rfind(' ') + 1); }

bool isUcxList(std::string_view syntax) { return hasText(syntax, " ") || syntax == "bitmap"; }

Variable::Type typeOfUcxVariable(const UcxVariable& variable) {
    const std::string& syntax = variable.syntax;
    if (isUcxList(syntax) || syntax.starts_with("allow_list"))
        return Variable::Type::List;
    if (contains(Names{"int", "uint", "ulong", "ulunits"}, syntax))
        return Variable::Type::Int;
    return syntax == "bool" ? Variable::Type::Bool : syntax == "enum" ? Variable::Type::Enum : Variable::Type::String;
}

} // namespace

bool UcxVariable::accepts(const std::string& text, Version release) const {
    const UcxSyntax* entry = ucxSyntaxNamed(entrySyntax(syntax));
    const auto acceptsEntry = [&](std::string_view value) {
        if (std::ranges::any_of(words, [&](const std::string& word) { return equalIgnoringCase(word, value); }))
            return true;
        if (entry && hasText(entry->pattern, "BOOL") && (value == "on" || value == "off"))
            return release.has(ucxTakesOnAndOff);
        return entry ? meetsUcxSyntax(*entry, value) : words.empty();
    };
    if (!isUcxList(syntax))
        return acceptsEntry(text);
    const bool hasKeys = syntax.starts_with("key_value");
    return std::ranges::all_of(split(text, ','), [&](std::string_view value) {
        return hasKeys ? acceptsEntry(value.substr(value.find(':') + 1)) : value.empty() || acceptsEntry(value);
    });
}

std::string UcxVariable::expectation() const {
    const UcxSyntax* entry = ucxSyntaxNamed(entrySyntax(syntax));
    Names forms = words;
    if (entry)
        forms.emplace_back(entry->expectation);
    return (words.empty() ? "" : isUcxList(syntax) ? "any of " : "one of ") + join(forms, ", ");
}

std::span<const Version> knownUcxReleases() { return ucxTable().releases; }

const UcxVariable* findUcxVariable(std::string_view name, Version release) {
    const auto& [releases, variables] = ucxTable();
    const Version series = std::clamp(Version{release.series, release.release}, releases.front(), releases.back());
    const auto rows = std::ranges::equal_range(variables, name, {},
                                               [](const UcxVariable& row) { return std::string_view(row.name); });
    for (const Version known : {*std::ranges::lower_bound(releases, series), // the same, unless the table lacks it
                                *std::prev(std::ranges::upper_bound(releases, series))})
        for (const UcxVariable& row : rows)
            if (row.first <= known && known <= row.last)
                return &row;
    return nullptr;
}

std::vector<Variable> ucxCatalog() {
    const auto& [releases, rows] = ucxTable();
    std::vector<Variable> variables;
    for (const UcxVariable& row : rows) {
        if (variables.empty() || variables.back().name != row.name)
            variables.push_back({.name = row.name,
                                 .library = "UCX",
                                 .firstVersion = row.first == releases.front() ? "" : row.first.text()});
        Variable& variable = variables.back();
        variable.type = typeOfUcxVariable(row);
        variable.defaultValue = row.defaultValue;
        variable.words = row.expectation().empty() ? Names() : Names{row.expectation()};
        variable.lastVersion = row.last == releases.back() ? "" : row.last.text();
    }
    for (const char* name : unlistedUcxNames)
        variables.push_back({.name = name, .library = "UCX"});
    return variables;
}

} // namespace weft
