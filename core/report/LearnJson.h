#pragma once

#include "base/Json.h"
#include "learn/ProgressStore.h"

namespace weft::learn {

// {"labs", "lessons", "drills", "problems"}.
Json courseJson(const Course& course, const Progress& progress);
// What a learner may know: no solution, and only the hints already taken.
Json labJson(const Course& course, const Lab& lab, const ProgressStore& store);
// {"lab", "causes", "cause_named", "findings_held_back"}.
Json sittingJson(const Lab& lab, const Sitting& sitting);
Json gradeJson(const Lab& lab, const Sitting& sitting, const Grade& grade, const LabRecord& record);
Json solutionJson(const Lab& lab);
Json questionJson(const DrillQuestion& question, std::uint64_t number);
Json lessonJson(const Lesson& lesson);

} // namespace weft::learn
