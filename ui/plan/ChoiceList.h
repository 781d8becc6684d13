#pragma once

#include "ui/theme/Theme.h"

#include <QString>
#include <QWidget>

class QButtonGroup;

namespace weft::ui {

// One choice among a few, each with room to say what it is.
class ChoiceList : public QWidget {
    Q_OBJECT
public:
    struct Choice {
        std::string id;
        QString title;
        QString about;
        QString verdict; // a word or two, in the colour of `tone`
        Mark tone = Mark::Muted;
        bool operator==(const Choice&) const = default;
    };

    // Each choice's button is named `prefix`-id.
    explicit ChoiceList(const char* prefix);
    void setChoices(const std::vector<Choice>& choices, const std::string& chosen);

Q_SIGNALS:
    void chosen(const std::string& id);

private:
    std::string m_prefix;
    std::vector<Choice> m_choices;
    QButtonGroup* m_buttons;
    QWidget* m_content = nullptr;
};

} // namespace weft::ui
