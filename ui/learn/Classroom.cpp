#include "ui/learn/Classroom.h"

#include "ui/widgets/Words.h"

#include <QSettings>

namespace weft::ui {

Classroom::Classroom(QObject* owner) : QObject(owner) { load(); }

Names Classroom::labFolders() {
    Names folders;
    for (const QString& folder : QSettings().value("labFolders").toStringList())
        folders.push_back(folder.toStdString());
    return folders;
}

void Classroom::setLabFolders(const Names& folders) {
    QStringList kept;
    std::ranges::transform(folders, std::back_inserter(kept), qs);
    kept.removeDuplicates();
    QSettings().setValue("labFolders", kept);
    load();
}

void Classroom::load() {
    m_loader.run([folders = labFolders()] { return std::make_shared<const learn::Course>(learn::loadCourse(folders)); },
                 [this](std::shared_ptr<const learn::Course> course) {
                     m_course = std::move(course);
                     Q_EMIT courseChanged();
                 });
}

void Classroom::record(const std::function<void(learn::ProgressStore&)>& entry) {
    entry(m_store);
    Q_EMIT progressChanged();
}

} // namespace weft::ui
