// Notes the path that the app is served under, so that login.html can lead an address without it there.

localStorage.setItem("fairycraft-root", location.pathname.match(/^\/[^/]+/)[0]);
