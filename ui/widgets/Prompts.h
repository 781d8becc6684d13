#pragma once

#include <QStringList>

#include <functional>
#include <string>

// The few questions that interrupt.
namespace weft::ui {

using Then = std::function<void()>;

// Empty when the user cancels. All start in the folder last used.
QString askFileToOpen(QWidget* parent, const QString& title, const QString& filter = {});
QStringList askFilesToOpen(QWidget* parent, const QString& title);
QString askFolderToOpen(QWidget* parent, const QString& title);
QString askFileToSave(QWidget* parent, const QString& title, const QString& suggestion);
// For a path that was typed into a field, where no shell expands a leading ~.
std::string withHomeFolder(const std::string& path);

bool askToGoOn(QWidget* parent, const QString& question, const QString& detail, const QString& yes);
// Goes on with `then` once `save` has called it back, or at once if the user discards the work.
void askBeforeLosing(QWidget* parent, const QString& question, const std::function<void(const Then&)>& save,
                     const Then& then);

} // namespace weft::ui
