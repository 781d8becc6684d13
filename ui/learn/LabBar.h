#pragma once

#include "ui/learn/LabCommands.h"
#include "ui/widgets/Parts.h"

class QToolButton;

namespace weft::ui {

// Above every page of a lab: its four steps, the last hint or run, and the way out.
class LabBar : public QWidget {
public:
    LabBar(OpenLab& lab, const LabCommands& commands);

    // The lab's own page says the same at length.
    void setBrief(bool isBrief);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void present();

    const OpenLab& m_lab;
    bool m_isBrief = false;
    QString m_hint; // just taken
    std::array<QToolButton*, 4> m_steps{};
    MarkIcon* m_icon = new MarkIcon(em());
    Label* m_words = named(new Label, "labBarWords");
    QWidget* m_news = nullptr;
};

} // namespace weft::ui
