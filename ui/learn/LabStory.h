#pragma once

#include "ui/learn/OpenLab.h"
#include "ui/widgets/Article.h"

// What there is to read of a lab. Links are "lab/ID", "lesson/ID", "rule/ID" and "origin/".
namespace weft::ui {

// In the course.
QList<Block> labStory(const Classroom& classroom, const learn::Lab& lab);
// At this point of the sitting.
QList<Block> labStory(const OpenLab& open, bool showsSolution);

} // namespace weft::ui
