#include "learn/Lesson.h"

#include "base/Embedded.h"
#include "base/YamlFile.h"
#include "learn/LabReader.h"

#include <fmt/format.h>

namespace weft::learn {
namespace {

constexpr std::string_view lessonFolder = "resources/lessons/";

Lesson::Section readSection(const YamlFile& yaml, const YAML::Node& node) {
    constexpr std::array<std::string_view, 5> toneNames{"plain", "muted", "accent", "good", "bad"};
    yaml.allowKeys(node, {"heading", "text", "picture", "tones", "caption", "code"});
    Lesson::Section section;
    yaml.read(node, "heading", section.heading);
    yaml.read(node, "text", section.text);
    yaml.read(node, "picture", section.drawing);
    yaml.read(node, "caption", section.caption);
    yaml.read(node, "code", section.code);
    std::map<std::string, Tone> tones;
    for (const auto& [start, tone] : yaml.entries(node["tones"]))
        tones[start] = static_cast<Tone>(yaml.oneOf(tone, toneNames));
    section.picture = readPicture(section.drawing, tones);
    return section;
}

Lesson readLesson(const EmbeddedFile& file) {
    const YamlFile yaml(file.text, std::string(file.path));
    const YAML::Node& root = yaml.root();
    yaml.allowKeys(root, {"title", "summary", "drill", "sections"});
    Lesson lesson{idFromFileName(std::string(file.path)), yaml.require(root, "title"), yaml.require(root, "summary")};
    yaml.read(root, "drill", lesson.drill);
    for (const YAML::Node& section : yaml.list(root["sections"]))
        lesson.sections.push_back(readSection(yaml, section));
    return lesson;
}

} // namespace

Names lessonIds() {
    Names ids;
    for (const EmbeddedFile& file : embeddedUnder(lessonFolder))
        ids.push_back(idFromFileName(std::string(file.path)));
    return ids;
}

Result<Lesson> loadLesson(std::string_view id) {
    for (const EmbeddedFile& file : embeddedUnder(lessonFolder))
        if (idFromFileName(std::string(file.path)) == id)
            return reportingMistakes([&file] { return readLesson(file); });
    return fail(fmt::format("there is no lesson {}; there are {}", quote(id), quotedList(lessonIds(), 99)));
}

} // namespace weft::learn
