#pragma once

#include "collect/Discovery.h"
#include "ui/session/Worker.h"

#include <QWidget>

class QListWidget;
class QPushButton;

namespace weft::ui {

class Label;

const char* iconOfOffer(const Offer& offer);

// What the user's own files offer, and what Slurm or Kubernetes offered when asked.
class FoundList : public QWidget {
    Q_OBJECT
public:
    // `typed` gives the form as it stands.
    explicit FoundList(std::function<NodeAccess()> typed);

    // Reads the files again if the form names another, and says whom the button would ask.
    void follow();
    // Leaves out what cannot show a job's view.
    void offerOnlyJobs() { m_onlyJobs = true; }

Q_SIGNALS:
    void chosen(const weft::Offer& offer);

private:
    void ask();
    void list();
    void say(const QString& words, bool isFault);

    std::function<NodeAccess()> m_typed;
    QListWidget* m_list;
    QPushButton* m_ask;
    Label* m_note;
    bool m_onlyJobs = false;
    std::optional<std::string> m_configFile; // that was read
    std::vector<Offer> m_local;
    std::vector<Offer> m_asked;
    std::vector<Offer> m_shown;
    Worker m_reader{this};
    Worker m_asker{this};
};

} // namespace weft::ui
