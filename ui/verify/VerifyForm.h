#pragma once

#include "tasks/Verify.h"

#include <QWidget>

class QBoxLayout;
class QCheckBox;
class QComboBox;
class QLineEdit;
class QSpinBox;
class QToolButton;

namespace weft::ui {

// What to measure, and how to reach the nodes. It shows only the fields that apply.
class VerifyForm : public QWidget {
    Q_OBJECT
public:
    VerifyForm();

    // Until the user chooses another.
    void suggestWay(Via via);
    Via way() const;
    // Its folder is a new one, in the place that the user named. Fails while something is still to be said.
    Result<VerifyRequest> request(const Plan& plan) const;

Q_SIGNALS:
    void changed();
    // Another kind of measurement, or another way: earlier results are of something else.
    void purposeChanged();

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum class Purpose : std::uint8_t { Ladder, Changes, Sharp, Pcie };
    struct Field {
        QWidget* row = nullptr;
        QLineEdit* edit = nullptr;

        // Empty while it does not apply.
        std::string text() const;
    };

    Field addField(QBoxLayout* to, const char* name, const QString& caption, const QString& hint,
                   const char* setting = "");
    QWidget* makeTuningRow();
    QWidget* makeExtras();
    Purpose purpose() const;
    NodeAccess access() const;
    void showFields();

    bool m_wayIsChosen = false;
    QComboBox* m_kind;
    QComboBox* m_way;
    QComboBox* m_collective;
    QSpinBox* m_repeats;
    QToolButton* m_more;
    QWidget* m_tuning;
    QWidget* m_extras;
    QWidget* m_ladder;
    std::vector<QCheckBox*> m_rungs;
    Field m_changes;
    Field m_login;
    Field m_config;
    Field m_tests;
    Field m_parent;
    Field m_limit;
    Field m_job;
    Field m_time;
};

} // namespace weft::ui
