#pragma once

#include "learn/ProgressStore.h"
#include "ui/session/Worker.h"

#include <QObject>
#include <QStringList>

namespace weft::ui {

// The course and the learner's progress.
class Classroom : public QObject {
    Q_OBJECT
public:
    explicit Classroom(QObject* owner);

    // Empty until it has loaded.
    const learn::Course& course() const { return *m_course; }
    const learn::Lab* find(const std::string& id) const { return m_course->find(id).value_or(nullptr); }
    // A teacher's, remembered from one start to the next.
    static Names labFolders();
    void setLabFolders(const Names& folders);

    const learn::ProgressStore& store() const { return m_store; }
    void record(const std::function<void(learn::ProgressStore&)>& entry);

Q_SIGNALS:
    void courseChanged();
    void progressChanged();

private:
    void load();

    std::shared_ptr<const learn::Course> m_course = std::make_shared<learn::Course>();
    learn::ProgressStore m_store;
    Worker m_loader{this};
};

} // namespace weft::ui
