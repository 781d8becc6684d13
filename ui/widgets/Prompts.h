#pragma once

#include <QString>

#include <functional>

// The few questions that interrupt.
namespace weft::ui {

using Then = std::function<void()>;

// Empty when the user cancels. Both start in the folder last used.
QString askFileToOpen(QWidget* parent, const QString& title, const QString& filter = {});
QString askFileToSave(QWidget* parent, const QString& title, const QString& suggestion);

bool askToGoOn(QWidget* parent, const QString& question, const QString& detail, const QString& yes);
// Goes on with `then` once `save` has called it back, or at once if the user discards the work.
void askBeforeLosing(QWidget* parent, const QString& question, const std::function<void(const Then&)>& save,
                     const Then& then);

} // namespace weft::ui
