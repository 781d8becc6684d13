#include "jobfile/Kinds.h"

#include "base/Embedded.h"
#include "jobfile/KindScope.h"
#include "jobfile/Pod.h"

#include <fmt/format.h>

namespace weft::jobfile {
namespace {

constexpr std::size_t mostPodTemplates = 256;

const std::vector<Yaml>& tableOfKinds() {
    struct Table {
        Sources sources;
        YamlStore store;
        std::vector<Yaml> entries;

        Table() {
            for (const EmbeddedFile& file : embeddedUnder("resources/kinds/"))
                for (const Yaml list : store.read(sources, sources.add(std::string(file.path), std::string(file.text))))
                    entries.insert(entries.end(), list.items().begin(), list.items().end());
        }
    };
    static const Table table;
    return table.entries;
}

bool isInHarmlessGroup(Yaml object) {
    const std::string& version = object["apiVersion"].text();
    const std::string group = "." + version.substr(0, version.find('/'));
    const auto covers = [&](Yaml harmless) { return group.ends_with("." + harmless.text()); };
    return object["kind"].text() == "CustomResourceDefinition" || std::ranges::any_of(tableOfKinds(), [&](Yaml entry) {
               return std::ranges::any_of(entry["harmlessGroups"].items(), covers);
           });
}

bool isAffirmed(Yaml value) { return value.isTrue() || value.text() == "1"; }

std::optional<int> timesCount(std::optional<int> count, Yaml factor) {
    if (!factor)
        return count;
    const auto number = parseNumber(factor.text());
    return count && number >= 0 && (*count == 0 || *number <= INT32_MAX / 1024 / *count)
               ? std::optional(*count * *number)
               : std::nullopt;
}

class ShapeReader {
public:
    ShapeReader(const Sources& sources, const Objects& objects, Place anchor)
        : m_sources(sources), m_objects(objects), m_anchor(anchor) {}

    Shape read(Yaml object) && {
        if (!readIfKnown(object) && !isInHarmlessGroup(object)) {
            search(object, {});
            joinLauncherToWorkers();
            // Without an `apiVersion` it is no object of a cluster.
            m_shape.isKnown = m_shape.groups.empty() && object["kind"] && !object["apiVersion"];
        }
        return std::move(m_shape);
    }

private:
    KindScope scopeOf(Yaml object) const {
        KindScope scope(m_objects.store(), m_anchor);
        scope.bind("object", {object});
        return scope;
    }

    bool readIfKnown(Yaml object) {
        const KindScope scope = scopeOf(object);
        const auto entry = std::ranges::find_if(tableOfKinds(), [&](Yaml one) {
            return std::ranges::count(one["kinds"].items(), object["kind"].text(), &Yaml::text) > 0 &&
                   scope.admits(one);
        });
        if (entry == tableOfKinds().end())
            return false;
        readBy(*entry, scope);
        return true;
    }

    void readBy(Yaml entry, KindScope scope) {
        m_shape.isAgent = entry["agent"].isTrue();
        m_shape.hasPeers = entry["peers"].isTrue();
        m_shape.advice = entry["advice"].text();
        for (const auto& [name, reference] : entry["uses"].entries())
            scope.bind(name.text(), scope.admits(reference) ? objectsUsed(reference, scope) : std::vector<Yaml>());
        bindAll(entry["let"], scope);
        for (const Yaml job : entry["jobs"].items())
            for (const KindScope::Match& match : scope.select(job["each"] ? job["each"].text() : "object"))
                addGroup(entry, job, match, scope);
    }

    static void bindAll(Yaml names, KindScope& scope) {
        for (const auto& [name, pattern] : names.entries())
            scope.bind(name.text(), {scope.layered(pattern)});
    }

    std::vector<Yaml> objectsUsed(Yaml reference, const KindScope& scope) {
        std::vector<Yaml> found;
        std::vector<KindScope::Match> names = scope.select(reference["named"].text());
        if (names.empty())
            names.push_back({scope.literal("")});
        for (const KindScope::Match& name : names) {
            Yaml object;
            for (const Yaml kind : scope.filled(reference["kinds"]).items())
                object = object ? object : m_objects.find(kind.text(), name.node.text());
            const std::string what = reference["noun"].text() + " " + name.node.text();
            if (object)
                found.push_back(object);
            else
                m_shape.unread.push_back({Traced(trim(what)), name.node.place() ? name.node.place() : m_anchor});
        }
        m_shape.used.insert(m_shape.used.end(), found.begin(), found.end());
        return found;
    }

    void addGroup(Yaml entry, Yaml job, const KindScope::Match& match, KindScope scope) {
        scope.bind("job", {match.node});
        bindAll(job["let"], scope);
        Group group{.name = job["name"] ? scope.filled(job["name"]).text() : match.name,
                    .mayBeCopies = job["copies"].isTrue(),
                    .isOneRun = isAffirmed(scope.filled(job["oneRun"])),
                    .isOpen = job["open"].isTrue(),
                    .isPartial = !m_shape.unread.empty() || isAffirmed(scope.filled(job["partial"])),
                    .completions = scope.count(job["completions"]),
                    .waitsForFirst = scope.filled(job["waitsForFirst"]),
                    .mpi = scope.filled(job["mpi"]),
                    .starts = scope.filled(job["starts"]),
                    .driver = scope.filled(job["driver"])};
        for (const Yaml pods : job["pods"].items()) {
            if (!scope.admits(pods))
                continue;
            for (const KindScope::Match& pod : scope.select(pods["each"] ? pods["each"].text() : "job")) {
                countTemplate();
                Role role = roleOf(entry, pods, pod, scope);
                role.origins.push_back(match.node);
                if (role.container || !role.pod["spec"]["containers"].items().empty())
                    group.roles.push_back(std::move(role));
            }
        }
        if (!group.roles.empty())
            m_shape.groups.push_back(std::move(group));
    }

    static Role roleOf(Yaml entry, Yaml pods, const KindScope::Match& match, KindScope scope) {
        const auto stated = [&](std::string_view key) { return pods[key] ? pods[key] : entry[key]; };
        scope.bind("pod", {match.node});
        Role role{.name = pods["name"] ? pods["name"].text() : match.name,
                  .pod = scope.layered(stated("template")),
                  .count = stated("count") ? scope.count(stated("count")) : 1,
                  .origins = {match.node}};
        scope.bind("template", {role.pod});
        if (stated("container")) {
            const auto named = stated("own") ? scope.select(stated("own").text()) : std::vector<KindScope::Match>();
            const Yaml own = named.empty() ? likeliestToHoldRanks(role.pod["spec"]) : named.front().node;
            scope.bind("own", {own});
            role.container = scope.layered(stated("container"));
        }
        // An autoscaler decides whether so few Pods become several.
        if (scope.filled(pods["most"]) && role.count < 2 && scope.count(pods["most"]).value_or(2) > 1)
            role.count.reset();
        role.gives = scope.layered(stated("gives"));
        role.givesLast = scope.layered(stated("givesLast"));
        role.givesMore = isAffirmed(scope.filled(stated("givesMore")));
        role.variables = scope.filled(stated("variables"));
        role.flags = scope.filled(stated("flags"));
        role.shm = scope.filled(stated("shm"));
        role.hasImexChannel = stated("imex") && scope.holds(stated("imex").text());
        return role;
    }

    void countTemplate() {
        if (++m_templates > mostPodTemplates)
            m_sources.refuse(fmt::format("holds more than the limit of {} Pod templates", mostPodTemplates), m_anchor);
    }

    Yaml under(std::string_view key, Yaml node) const {
        return m_objects.store().mapping({{m_objects.store().scalar(Traced(key)), node}});
    }

    // Most kinds keep their Pod specs under some nesting of replicas. Which of them talk to each other is not known.
    void search(Yaml node, Role role) {
        const auto holdsContainers = [](Yaml spec) {
            return std::ranges::any_of(spec["containers"].items(), [](Yaml one) { return !one.entries().empty(); });
        };
        if (node["apiVersion"] && readIfKnown(node))
            return;
        for (const Yaml entry : tableOfKinds())
            if (entry["recognisedBy"] && node[entry["recognisedBy"].text()])
                return searchIn(entry, node, role.name);
        if (holdsContainers(node["spec"]) || holdsContainers(node)) {
            countTemplate();
            role.pod = holdsContainers(node) ? under("spec", node) : node;
            role.count = role.count > 1 ? role.count : std::nullopt;
            role.givesMore = true;
            return m_shape.groups.push_back({.name = role.name, .roles = {role}, .mayBeCopies = true});
        }
        role.count = timesCount(timesCount(role.count, node["replicas"]), node["parallelism"]);
        for (const Yaml item : node.items())
            search(item, {.name = item["name"] ? item["name"].text() : role.name, .count = role.count});
        for (const auto& [key, value] : node.entries())
            if (!isOneOf(key.text(), "status metadata"))
                search(value,
                       {.name = isOneOf(key.text(), "spec template podSpec podTemplate") ? role.name : key.text(),
                        .count = role.count});
    }

    void searchIn(Yaml entry, Yaml spec, const std::string& name) {
        const std::size_t before = m_shape.groups.size();
        readBy(entry, scopeOf(under("spec", spec)));
        for (Group& group : std::span(m_shape.groups).subspan(before))
            group.name = name;
    }

    void joinLauncherToWorkers() {
        std::vector<Group>& groups = m_shape.groups;
        if (std::ranges::none_of(groups, [](const Group& group) { return lower(group.name) == "launcher"; }))
            return;
        Group all;
        for (const Group& group : groups)
            all.roles.insert(all.roles.end(), group.roles.begin(), group.roles.end());
        groups = {all};
    }

    const Sources& m_sources;
    const Objects& m_objects;
    Place m_anchor;
    Shape m_shape;
    std::size_t m_templates = 0;
};

} // namespace

Shape shapeOf(const Sources& sources, const Objects& objects, Yaml object) {
    return ShapeReader(sources, objects, object["kind"].place()).read(object);
}

} // namespace weft::jobfile
