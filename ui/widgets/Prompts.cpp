#include "ui/widgets/Prompts.h"

#include "ui/widgets/Words.h"

#include <QDir>
#include <QFileDialog>
#include <QFileInfo>
#include <QMessageBox>
#include <QPushButton>
#include <QSettings>

namespace weft::ui {
namespace {

QString lastFolder() { return QSettings().value("folder", QDir::currentPath()).toString(); }

QString rememberFolderOf(const QString& path) {
    if (!path.isEmpty())
        QSettings().setValue("folder", QFileInfo(path).absolutePath());
    return path;
}

QString promptMarkup(const QString& question, const QString& detail) {
    return QStringLiteral("<p style=\"font-weight:600\">%1</p>").arg(markup(question)) + toolTipFor(detail);
}

} // namespace

QString askFileToOpen(QWidget* parent, const QString& title, const QString& filter) {
    return rememberFolderOf(QFileDialog::getOpenFileName(parent, title, lastFolder(), filter));
}

QStringList askFilesToOpen(QWidget* parent, const QString& title) {
    QStringList paths = QFileDialog::getOpenFileNames(parent, title, lastFolder());
    rememberFolderOf(paths.value(0));
    return paths;
}

QString askFolderToOpen(QWidget* parent, const QString& title) {
    return rememberFolderOf(QFileDialog::getExistingDirectory(parent, title, lastFolder()));
}

QString askFileToSave(QWidget* parent, const QString& title, const QString& suggestion) {
    return rememberFolderOf(QFileDialog::getSaveFileName(parent, title, QDir(lastFolder()).filePath(suggestion)));
}

std::string withHomeFolder(const std::string& path) {
    return path == "~" || path.starts_with("~/") ? QDir::homePath().toStdString() + path.substr(1) : path;
}

bool askToGoOn(QWidget* parent, const QString& question, const QString& detail, const QString& yes) {
    QMessageBox box(QMessageBox::NoIcon, QObject::tr("Weft"), promptMarkup(question, detail), QMessageBox::Cancel,
                    parent);
    box.setTextFormat(Qt::RichText);
    const QPushButton* accept = box.addButton(yes, QMessageBox::AcceptRole);
    box.setDefaultButton(QMessageBox::Cancel);
    box.exec();
    return box.clickedButton() == accept;
}

void askBeforeLosing(QWidget* parent, const QString& question, const std::function<void(const Then&)>& save,
                     const Then& then) {
    QMessageBox box(QMessageBox::NoIcon, QObject::tr("Weft"), promptMarkup(question, {}),
                    QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, parent);
    box.setTextFormat(Qt::RichText);
    box.setDefaultButton(QMessageBox::Save);
    const int answer = box.exec();
    if (answer == QMessageBox::Save)
        save(then);
    else if (answer == QMessageBox::Discard)
        then();
}

} // namespace weft::ui
