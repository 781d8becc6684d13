#include "report/LearnJson.h"

#include "learn/Causes.h"

namespace weft::learn {
namespace {

Json labEntry(const Course& course, const Lab& lab, const LabRecord& record) {
    Json entry{{"id", lab.id},
               {"number", course.numberOf(lab)},
               {"title", lab.title},
               {"chapter", lab.chapter},
               {"symptom", lab.symptom},
               {"rules", lab.rules},
               {"log_rules", lab.logRules},
               {"status", statusOf(record)},
               {"attempts", record.attempts},
               {"hints_taken", record.hintsCounted()},
               {"wrong_causes", record.wrongCauses},
               {"clean", record.isClean},
               {"hint_count", lab.hints.size()},
               {"saw_solution", record.sawSolution}};
    if (!lab.lesson.empty())
        entry["lesson"] = lab.lesson;
    if (!lab.isBuiltIn)
        entry["file"] = lab.file;
    return entry;
}

} // namespace

Json courseJson(const Course& course, const Progress& progress) {
    Json json{
        {"labs", Json::array()}, {"lessons", Json::array()}, {"drills", Json::array()}, {"problems", Json::array()}};
    for (const Lab& lab : course.labs)
        json["labs"].push_back(labEntry(course, lab, progress.of(lab.id)));
    for (const std::string& id : lessonIds())
        if (const auto lesson = loadLesson(id))
            json["lessons"].push_back(
                {{"id", id}, {"title", lesson->title}, {"read", contains(progress.lessonsRead, id)}});
    for (const DrillTopic& topic : drillTopics()) {
        const auto found = progress.drills.find(std::string(topic.id));
        const DrillRecord record = found == progress.drills.end() ? DrillRecord() : found->second;
        json["drills"].push_back(
            {{"id", topic.id}, {"title", topic.title}, {"asked", record.asked}, {"right", record.right}});
    }
    for (const Error& problem : course.problems) {
        json["problems"].push_back({{"message", problem.message}, {"file", problem.file}});
        if (problem.line > 0)
            json["problems"].back()["line"] = problem.line;
    }
    return json;
}

Json labJson(const Course& course, const Lab& lab, const ProgressStore& store) {
    Json json = labEntry(course, lab, store.progress().of(lab.id));
    json.update({{"nccl", lab.nccl.text()},
                 {"job", lab.jobName},
                 {"hints", store.hintsTaken(lab)},
                 {"actions", Json::array()}});
    for (const LabAction& action : lab.actions)
        json["actions"].push_back({{"id", action.id}, {"text", action.text}});
    return json;
}

Json sittingJson(const Lab& lab, const Sitting& sitting) {
    Json causes = Json::array();
    for (const Cause& cause : lab.causes)
        causes.push_back({{"letter", letterOf(lab, cause)},
                          {"text", cause.text},
                          {"ruled_out", contains(sitting.ruledOut, cause.text)}});
    return {{"lab", lab.id},
            {"causes", causes},
            {"cause_named", sitting.hasNamedCause},
            {"findings_held_back", sitting.holdsBack()}};
}

Json gradeJson(const Lab& lab, const Sitting& sitting, const Grade& grade, const LabRecord& record) {
    Json json = sittingJson(lab, sitting);
    json.update({{"passed", grade.passed},
                 {"clean", grade.passed && record.isClean},
                 {"mended", grade.isMended},
                 {"summary", grade.summary},
                 {"signs", grade.signs},
                 {"objections", Json::array()}});
    for (const auto& [kind, finding] : grade.objections) {
        json["objections"].push_back({{"kind", nameOf(kind)}, {"message", finding.message}});
        if (!finding.rule.empty())
            json["objections"].back().update(
                {{"rule", finding.rule}, {"effect", finding.effect}, {"nodes", finding.nodes}});
    }
    if (!grade.remark.empty())
        json["remark"] = grade.remark;
    if (grade.passed)
        json["debrief"] = lab.debrief;
    return json;
}

Json solutionJson(const Lab& lab) {
    Json solutions = Json::array();
    for (const WorkedAttempt& worked : lab.solutions)
        solutions.push_back({{"job", worked.attempt.job},
                             {"actions", worked.attempt.actions},
                             {"nothing_broken", worked.attempt.saysNothingIsBroken}});
    return {{"lab", lab.id},
            {"cause", letterOf(lab, *std::ranges::find_if(lab.causes, &Cause::isRight))},
            {"solutions", solutions},
            {"debrief", lab.debrief}};
}

Json questionJson(const DrillQuestion& question, std::uint64_t number) {
    Json json{{"number", number},
              {"topic", question.topic},
              {"prompt", question.prompt},
              {"settings", question.settings},
              {"listing", question.listing},
              {"options", question.options},
              {"takes_several", question.takesSeveral},
              {"answer", question.answer},
              {"explanation", question.explanation}};
    if (!question.nccl.empty())
        json["nccl"] = question.nccl;
    if (!question.ucx.empty())
        json["ucx"] = question.ucx;
    return json;
}

Json lessonJson(const Lesson& lesson) {
    Json sections = Json::array();
    for (const Lesson::Section& section : lesson.sections)
        sections.push_back({{"heading", section.heading},
                            {"text", section.text},
                            {"picture", section.drawing},
                            {"caption", section.caption},
                            {"code", section.code}});
    return {{"id", lesson.id}, {"title", lesson.title}, {"summary", lesson.summary}, {"sections", sections}};
}

} // namespace weft::learn
