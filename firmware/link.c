#include "link.h"

#include <stddef.h>

#include "drivers/deframer.h"
#include "drivers/framer.h"
#include "drivers/terminal.h"
#include "hot.h"
#include "ring.h"

struct stored_reply {
    uint32_t payload[REPLY_BYTES / 4];
    uint8_t kind, tag, bytes;
};

static uint32_t connection;
static struct stored_reply replies[REPLY_WINDOW];
/* Sequence numbers of replies: acknowledged <= sent <= queued. */
static uint16_t acknowledged, sent, queued;
/* What the host last heard. */
static uint16_t told_expected;
static uint32_t told_credit;
static bool welcome_due;

static bool send(enum reply kind, uint8_t tag, const uint32_t *payload, uint32_t bytes) {
    uint16_t expected = deframer_expected();
    uint32_t credit = ring_credit();
    const uint32_t header[] = {connection, kind | (uint32_t)tag << 8 | 8 * bytes << 16,
                               sent | (uint32_t)expected << 16, credit};
    if (!framer_send(header, payload, (bytes + 3) / 4))
        return false;
    told_expected = expected;
    told_credit = credit;
    return true;
}

/* Carries no state, so it can go to anyone. If there is no room for it, they will ask again. */
static void tell(uint32_t listener, enum reply kind) {
    const uint32_t header[FRAMER_HEADER_WORDS] = {listener, kind};
    framer_send(header, NULL, 0);
}

static void accept_host(uint32_t host) {
    if (connection && ring_has_news())
        ring_expect_key(); /* No one will ever know what those records held. */
    deframer_connect(0);
    ring_reset(host & -(uint32_t)GRANULE);
    deframer_connect(host);
    connection = host;
    acknowledged = sent = queued = told_expected = (uint16_t)host;
    told_credit = ring_credit();
}

void link_hang_up(void) {
    accept_host(0);
}

static void take_acknowledgement(void) {
    uint16_t news = deframer_acked() - acknowledged;
    if (news > (uint16_t)(queued - acknowledged))
        return; /* From a frame that was overtaken. */
    if (news > (uint16_t)(sent - acknowledged))
        sent = acknowledged + news;
    acknowledged += news;
}

static void answer(const struct deframer_notice *notice) {
    int16_t ahead = (int16_t)(notice->sequence - deframer_expected());

    if (notice->kind == REQUEST_HELLO) {
        welcome_due = true;
    } else if (notice->kind == REQUEST_POLL) {
        send(ahead > 0 ? REPLY_GAP : REPLY_ACK, notice->tag, NULL, 0);
    } else if (notice->kind == REQUEST_RESEND) {
        take_acknowledgement();
        sent = acknowledged;
    } else if (notice->kind & KIND_SEQUENCED) {
        send(ahead >= 0 ? REPLY_GAP : REPLY_ACK, 0, NULL, 0);
    }
}

bool link_listen(void) {
    struct deframer_notice notice;
    if (!deframer_next_notice(&notice))
        return false;

    if (notice.kind == REQUEST_DAMAGED || !notice.sender) {
        if (connection)
            send(REPLY_GAP, 0, NULL, 0);
    } else if (notice.sender != connection && notice.kind == REQUEST_HELLO) {
        accept_host(notice.sender);
        welcome_due = true;
        return true;
    } else if (notice.sender != connection) {
        if (notice.kind != REQUEST_GOODBYE)
            tell(notice.sender, REPLY_STRANGER);
    } else if (notice.kind == REQUEST_GOODBYE) {
        link_hang_up();
        terminal_wake();
        return true;
    } else {
        answer(&notice);
    }
    return false;
}

static COLD bool put_off(void) {
    struct deframer_notice notice;
    if (!deframer_next_notice(&notice) || notice.kind == REQUEST_DAMAGED)
        return true;
    if (notice.kind == REQUEST_GOODBYE && notice.sender == connection)
        return false;
    tell(notice.sender, REPLY_WAIT);
    return notice.kind != REQUEST_HELLO || notice.sender == connection;
}

bool link_stall(void) {
    return !deframer_has_notice() || put_off();
}

uint32_t *link_reply_space(void) {
    if ((uint16_t)(queued - acknowledged) >= REPLY_WINDOW / 2)
        take_acknowledgement();
    if ((uint16_t)(queued - acknowledged) == REPLY_WINDOW)
        return NULL;
    return replies[queued % REPLY_WINDOW].payload;
}

void link_reply(enum reply kind, uint8_t tag, uint32_t bytes) {
    struct stored_reply *reply = &replies[queued++ % REPLY_WINDOW];
    reply->kind = kind;
    reply->tag = tag;
    reply->bytes = (uint8_t)bytes;
}

bool link_is_silent(void) {
    return connection && deframer_silence() >= SILENCE_MILLISECONDS;
}

bool link_flush(void) {
    static const uint32_t welcome[] = {PROTOCOL_VERSION, GRANULE, SLACK};
    if (welcome_due && !send(REPLY_WELCOME, 0, welcome, sizeof welcome))
        return true;
    welcome_due = false;
    for (; sent != queued; sent++) {
        const struct stored_reply *reply = &replies[sent % REPLY_WINDOW];
        if (!send(reply->kind, reply->tag, reply->payload, reply->bytes))
            return true;
    }
    if (!connection || (told_expected == deframer_expected() && told_credit == ring_credit()))
        return false;
    return !send(REPLY_ACK, 0, NULL, 0);
}
