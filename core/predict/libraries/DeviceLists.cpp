#include "predict/libraries/DeviceLists.h"

#include "base/Json.h"

namespace weft {
namespace {

// Deeper text is no configuration, and would cost the parser's callers their stack.
Json shallowJson(const std::string& text) {
    const bool isDeep = std::ranges::count_if(text, [](char c) { return c == '{' || c == '['; }) > 256;
    return Json::parse(isDeep ? "" : text, nullptr, false);
}

std::string dottedOption(const DeviceSource& source) { return replaceAll(source.option + "." + source.key, "_", "-"); }

std::optional<Argument> valueInJson(const DeviceSource& source, const Job& job) {
    if (auto dotted = job.option(dottedOption(source)))
        return dotted;
    auto whole = job.option(source.option);
    if (!whole || !hasText(whole->text, split(source.key, '.').back()))
        return std::nullopt;
    if (!whole->isKnown)
        return whole;
    const Json json = shallowJson(whole->text);
    const Json::json_pointer path("/" + replaceAll(source.key, ".", "/"));
    if (!json.is_object() || !json.contains(path) || !json.at(path).is_string())
        return std::nullopt;
    return Argument{json.at(path).get<std::string>(), true, whole->where};
}

std::optional<Argument> valueOfSource(const DeviceSource& source, const View& view) {
    if (source.variable.empty())
        return source.key.empty() ? view.job->option(source.option) : valueInJson(source, *view.job);
    const auto* variable = view.variable(source.variable);
    if (!variable || !variable->origin)
        return std::nullopt;
    const Setting& origin = *variable->origin;
    return Argument{variable->text.value_or(""), variable->text.has_value(),
                    origin.valueSpan ? origin.valueSpan : origin.nameSpan};
}

void addDeviceNames(NameList& list, std::string_view text, ListSyntax syntax) {
    const bool hasPorts = syntax == ListSyntax::Ports;
    list.excludes = hasPorts && text.starts_with('^');
    for (const std::string_view piece : split(text.substr(list.excludes ? 1 : 0), ',')) {
        const std::string entry(hasPorts ? piece : trim(piece));
        const auto fields = hasPorts ? split(entry, ':') : std::vector<std::string_view>{entry};
        if (!fields.front().empty())
            list.entries.push_back({entry, std::string(fields.front()),
                                    fields.size() > 1 ? parseNumber(fields[1]).value_or(0) : NameList::anyPort});
    }
}

void readDeviceMap(DeviceList& list) {
    const Json map = shallowJson(list.text);
    list.isMap = true;
    list.isMalformed = !map.is_object() || map.empty();
    if (list.isMalformed)
        return;
    for (const auto& [gpu, names] : map.items()) {
        if (parseNumber<unsigned>(gpu) && names.is_string())
            addDeviceNames(list.names, names.get<std::string>(), ListSyntax::Names);
        else
            list.isMalformed = true;
    }
}

} // namespace

std::vector<DeviceList> deviceListsOf(const LibraryUse& use, const View& view) {
    std::vector<DeviceList> lists;
    for (const DeviceSource& source : use.spec.devices) {
        const auto value = use.signs.has(source.unless) ? std::nullopt : valueOfSource(source, view);
        if (!value || (value->isKnown && trim(value->text).empty()))
            continue;
        const std::string name = !source.variable.empty() ? source.variable
                                 : source.key.empty()     ? "--" + source.option
                                                          : std::string(split(source.key, '.').back());
        DeviceList& list = lists.emplace_back(DeviceList{&source, quote(name), value->where, value->text});
        list.names.exact = true;
        const bool mayBeMap = source.syntax == ListSyntax::NamesByGpu;
        if (!value->isKnown)
            list.doubt = list.name + " is computed when the job runs";
        else if (source.syntax == ListSyntax::File || (mayBeMap && trim(list.text).ends_with(".json")))
            list.doubt = list.name + " names a file, which Weft does not read";
        else if (mayBeMap && trim(list.text).starts_with('{'))
            readDeviceMap(list);
        else
            addDeviceNames(list.names, list.text, source.syntax);
    }
    return lists;
}

std::string spellDevices(ListSyntax syntax, std::string_view devices) {
    Names names;
    for (const NameList::Entry& entry : NameList::parse(devices, SIZE_MAX).entries)
        if (const std::string& name = syntax == ListSyntax::Ports ? entry.text : entry.name; !contains(names, name))
            names.push_back(name);
    return join(names, ",");
}

Change changeTo(const DeviceList& list, const Job& job, const std::string& names) {
    const DeviceSource& source = *list.source;
    if (!source.variable.empty())
        return {Change::Kind::Set, source.variable, names};
    if (source.key.empty() || job.option(dottedOption(source)))
        return {Change::Kind::Option, source.key.empty() ? source.option : dottedOption(source), names};
    return {Change::Kind::Option, source.option,
            replaceAll(job.option(source.option)->text, '"' + list.text + '"', '"' + names + '"')};
}

std::string stemOfDevices(std::string_view devices) {
    const NameList list = NameList::parse(devices, SIZE_MAX);
    std::string stem = list.entries.empty() ? "" : list.entries.front().name;
    stem.resize(std::min(stem.size(), stem.find_first_of("0123456789")));
    for (const NameList::Entry& entry : list.entries)
        while (!entry.name.starts_with(stem))
            stem.pop_back();
    return stem;
}

} // namespace weft
