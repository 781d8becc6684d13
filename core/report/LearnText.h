#pragma once

#include "learn/ProgressStore.h"

// Labs, drills and lessons for a terminal.
namespace weft::learn {

std::string courseText(const Course& course, const Progress& progress);
std::string lessonListText(const Progress& progress);

// The title and the symptom.
std::string briefText(const Lab& lab);
// The files and the commands, as from inside the lab's folder.
std::string stepsText(const Lab& lab, const Sitting& sitting);
// The question, and a letter for each answer.
std::string causesText(const Lab& lab, const Sitting& sitting);
// What to say to someone who has named this one.
std::string replyTo(const Cause& cause);
std::string hintsText(const Lab& lab, const Names& hints);
std::string gradeText(const Lab& lab, const Grade& grade);
std::string solutionText(const Lab& lab);

// The version of NCCL and the settings.
std::string givenText(const DrillQuestion& question);
std::string questionText(const DrillQuestion& question, std::uint64_t number);
// The answer and its reasons.
std::string answerText(const DrillQuestion& question);

std::string lessonText(const Lesson& lesson, const Course& course);

} // namespace weft::learn
