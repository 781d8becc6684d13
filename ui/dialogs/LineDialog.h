#pragma once

#include <QString>

#include <functional>

class QWidget;

namespace weft::ui {

struct LineQuestion {
    QString title;
    QString about;
    QString caption;
    QString text;
    QString verb;
    // What is wrong with an answer that is not empty; nothing if it will do.
    std::function<QString(const QString&)> whyNot;
};

// Asks for one line, which may not be empty.
void askForLine(QWidget* parent, const LineQuestion& question, const std::function<void(const QString&)>& take);

} // namespace weft::ui
