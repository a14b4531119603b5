// The queries and pings that await an answer, and the subscriptions that are open.
export function queryRead(query, resolve, fail) {
    return {
        request: (id) => ({ type: "query", id, query }),
        take(message) {
            if (message.type === "answer")
                resolve(message.answer);
            return message.type === "answer";
        },
        fail,
    };
}
export function pingRead(resolve, fail) {
    let sentAt = 0;
    return {
        request(id) {
            sentAt = performance.now();
            return { type: "ping", id };
        },
        take(message) {
            if (message.type === "pong")
                resolve(message, performance.now() - sentAt);
            return message.type === "pong";
        },
        fail,
    };
}
export function subscriptionRead(firstTopic, options, fail) {
    const { radius, centre, budget } = options;
    let topic = firstTopic;
    let parts = [];
    return {
        request(id) {
            parts = [];
            return { type: "subscribe", id, topic, radius, centre, budget };
        },
        take(message) {
            if (message.type === "events") {
                topic = { type: "events", cursor: message.cursor };
                options.onEvents?.(message);
            }
            else if (message.type === "view") {
                if (message.snapshot)
                    parts = [];
                parts.push(message);
                if (!message.more) {
                    const view = join(parts.splice(0));
                    options.onView?.(view);
                }
            }
            return false;
        },
        fail,
    };
}
function join(parts) {
    if (parts.length === 1)
        return parts[0];
    return {
        ...parts[0],
        more: false,
        removed: parts.flatMap((part) => part.removed ?? []),
        removals: parts.flatMap((part) => part.removals ?? []),
        changed: parts.flatMap((part) => part.changed ?? []),
        effects: parts.flatMap((part) => part.effects ?? []),
    };
}
