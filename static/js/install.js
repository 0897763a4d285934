navigator.serviceWorker?.register("/sw.js").catch(() => {}); // There is none over plain HTTP.
